/* Well-known values, found by code that needs calls, a stack, tables, jump tables and every width of memory access. */
#include <stdint.h>

static uint32_t crc32_of(const char* text) {
  uint32_t crc = 0xffffffff;
  for (; *text != 0; ++text) {
    crc ^= *text & 0xff;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

static int32_t primes_below(int32_t limit) {
  static uint8_t composite[1000];
  int32_t count = 0;
  for (int32_t n = 2; n < limit; ++n) {
    if (composite[n] != 0) continue;
    ++count;
    for (int32_t multiple = n * n; multiple < limit; multiple += n) composite[multiple] = 1;
  }
  return count;
}

static int32_t fibonacci(int32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int32_t gcd(int32_t a, int32_t b) { return b == 0 ? a : gcd(b, a % b); }

static int32_t factorial_high_word(int32_t n) {
  int64_t product = 1;
  for (int32_t factor = 2; factor <= n; ++factor) product *= factor;
  return product >> 32;
}

/* Postfix arithmetic on single digits. */
static int32_t evaluate(const char* text) {
  int16_t stack[8] = {0};
  int top = 0;
  for (; *text != 0; ++text) {
    const int32_t last = stack[top--];
    switch (*text) {
      case '+':
        stack[top] += last;
        break;
      case '-':
        stack[top] -= last;
        break;
      case '*':
        stack[top] *= last;
        break;
      case '/':
        stack[top] /= last;
        break;
      case '%':
        stack[top] %= last;
        break;
      case '&':
        stack[top] &= last;
        break;
      default:
        top += 2;
        stack[top] = *text - '0';
    }
  }
  return stack[top];
}

/* Replaces the host's three arguments by the answers, and adds three more. */
void find_answers(int32_t* block) {
  static int32_t (*const volatile questions[])(int32_t) = {primes_below, fibonacci, factorial_high_word};
  block[3] = gcd(block[0] + 71, 462000 / block[0]);
  for (int i = 0; i < 3; ++i) block[i] = questions[i](block[i]);
  block[4] = crc32_of("123456789");
  block[5] = evaluate("29-99**4/75%+76&-");
}
