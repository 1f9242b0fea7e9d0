// `twistor asm`, `disasm` and `run`, and the options that all engines share.

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "files/input.hpp"
#include "files/npy.hpp"
#include "image/image_file.hpp"
#include "isa/program_image.hpp"
#include "support/catch.hpp"
#include "support/image_forms.hpp"
#include "support/paths.hpp"
#include "support/scratch.hpp"

namespace twistor::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kInvert = R"(.data
image:        .word 0
image_bytes:  .word 0
result:       .word 0
result_width: .word 0
mask:         .word 255, 7
.text
.routine invert
    lw $t0, image
    lw $t1, result
    lw $t2, image_bytes
    lw $t5, mask
    li $t3, 1
    dmaset LENGTH, $t2
    dmaset ROWS, $t3
    dmaset RUN, $t3
    dmaload.b $t0, $zero
    dmawait 0
    srl $t4, $t2, log2(PES)
    addiu $t4, $t4, 1
    move $s1, $zero
    stage work
    loop $t4, done
    vxor [$s1], [$s1], $t5 || addiu $s1, $s1, 1  # the whole point
done:
    dmastore.b $t1, $zero
.endroutine
    vsub v3, id, 2
last:
    vmov v3, 9
    halt
)";

// A folder with the picture a.pgm, and invert.s, which turns one into its negative.
class KernelFolder : public Scratch {
 public:
  KernelFolder() {
    write("a.pgm", encode_pgm(textured_image(23, 14)));
    write("invert.s", kInvert);
  }

  [[nodiscard]] std::vector<std::uint8_t> negative() const {
    std::vector<std::uint8_t> pixels = read_image(path("a.pgm")).pixels;
    for (std::uint8_t& pixel : pixels) pixel ^= 255;
    return pixels;
  }

  [[nodiscard]] static std::string inverting(std::string_view arguments) {
    return fmt::format("twistor run --in image=a.pgm invert.s --out result=out.png {}", arguments);
  }

  [[nodiscard]] std::uint64_t statistic(std::string_view name) const {
    const std::string json = read("stats.json");
    const std::size_t at = json.find(fmt::format("\"{}\": ", name));
    REQUIRE(at != std::string::npos);
    return std::stoull(json.substr(at + name.size() + 4));
  }
};

TEST_CASE_METHOD(KernelFolder, "the command has help and a version") {
  CHECK_THAT(output("twistor --help"), ContainsSubstring("disasm"));
  CHECK_THAT(output("twistor --version"), ContainsSubstring(fmt::format("{0}x{0} PEs", TWISTOR_SIDE)));
  check_fails("twistor", 2, "name a subcommand");
  check_fails("twistor sfit", 2, "sfit");
}

TEST_CASE_METHOD(KernelFolder, "the manual pages name every subcommand and option") {
  const std::string unnamed = output("cd '" + source_dir() +
                                     "/docs/man'"
                                     R"sh(
    for name in $(twistor --help | sed -n '/^Subcommands/,$s/^  \([a-z0-9-]*\) .*/\1/p'); do
      grep -q "^.BR twistor-$name " twistor.1 || echo "$name"
      manual=$(cat twistor.1 "twistor-$name.1" | tr -d '\\')
      for option in $(twistor "$name" --help | grep -oE -- '--[a-z-]+'); do
        grep -qE -- "$option([^a-z-]|$)" <<<"$manual" || echo "$name $option"
      done
    done
    test -n "$option")sh");
  CHECK(unnamed.empty());
}

TEST_CASE_METHOD(KernelFolder, "source, image and disassembly are the same program") {
  output("twistor asm invert.s -o invert.img -l invert.lst; twistor disasm invert.img > again.s");
  CHECK(output("twistor asm - < again.s | twistor disasm - | cut -d'#' -f1") == output("cut -d'#' -f1 again.s"));
  CHECK_THAT(read("invert.lst"), ContainsSubstring("dmaload.b $t0, $zero"));
  CHECK_THAT(output("twistor asm invert.s --c-array negate"), ContainsSubstring("twistor_program negate"));
  output("twistor run invert.img --engine iss --in image=a.pgm --out result=out.pgm");
  CHECK(read_image(path("out.pgm")).pixels == negative());
}

TEST_CASE_METHOD(KernelFolder, "includes come from -I and from the microcode library") {
  write("mine/answer.inc", "ANSWER = 42\n");
  write("main.s", ".include \"lib/skew.inc\"\n.include \"answer.inc\"\n.data\nx: .word ANSWER\n.text\nhalt\n");
  CHECK(output("twistor run -I mine main.s --engine iss --print x") == "x = 42\n");
  check_fails("twistor asm main.s", 1, "answer.inc");
  check_fails("twistor asm -I mine main.s -o mine/answer.inc", 1, "also an input");
}

TEST_CASE_METHOD(KernelFolder, "a bad program is named with its place, and the old output stays") {
  write("bad.s", "nop\n  vfoo v1\n");
  write("old.img", "old");
  write("empty.s", "");
  CHECK(run("twistor asm bad.s -o old.img").err.starts_with("bad.s:2:3: error"));
  check_fails("twistor asm empty.s -o old.img", 1, "empty.s: the file is empty");
  check_fails("twistor asm /dev/zero -o old.img", 1, "/dev/zero: neither assembly source in UTF-8 nor a program image");
  check_fails("twistor asm invert.s -o invert.s", 1, "also an input");
  check_fails("twistor asm invert.s > whole; head -c 90 whole > cut; twistor disasm cut -o old.img", 1,
              "twistor: cut: ");
  CHECK(read("old.img") == "old");
}

TEST_CASE_METHOD(KernelFolder, "a kernel takes an image in and out on each engine") {
  const std::string engine = GENERATE("rtl", "iss");
  CHECK(output(inverting("--print result_width --stats stats.json --engine " + engine)) == "result_width = 23\n");
  CHECK(read_image(path("out.png")).pixels == negative());
  CHECK(statistic("cycles") > 23 * 14 / 2);
  CHECK(statistic("work") == statistic("cycles"));
  CHECK_THAT(read("stats.json"), ContainsSubstring(fmt::format("\"cycles_estimated\": {}", engine == "iss")));
}

TEST_CASE_METHOD(KernelFolder, "the model runs any side, and the RTL only its own") {
  const std::string other = TWISTOR_SIDE == 4 ? "16" : "4";
  output(inverting("--engine iss --side " + other));
  CHECK(read_image(path("out.png")).pixels == negative());
  check_fails(inverting("--side " + other), 1, "twistor: ");
  check_fails("twistor asm invert.s -o 4.img --side 4; twistor run 4.img --side 16", 2, "assembled for side 4, not 16");
}

TEST_CASE_METHOD(KernelFolder, "raw data and data words go in and out") {
  const std::string command = "printf abc | twistor run invert.s --engine iss --in-raw image=- --set mask=0x20,-5 ";
  CHECK(output(command + "--out-raw result=-") == "ABC");
  CHECK(output(command + "--buffer result=5 --out-raw result=-") == std::string("ABC\0\0", 5));
  CHECK(output(command + "--buffer result=1x3 --out result=-") == "P5\n1 3\n255\nABC");
  CHECK(output(command + "--buffer result=3 --print mask:2 --print image_bytes") == "mask = 32 -5\nimage_bytes = 3\n");
}

TEST_CASE_METHOD(KernelFolder, "a mistake in the buffers is refused") {
  check_fails(inverting("--in imgae=a.pgm"), 2, "no data label \"imgae\"; it has image, image_bytes, mask");
  check_fails(inverting("--buffer image=9"), 2, "two buffers are named \"image\"");
  check_fails(inverting("--buffer result=9"), 2, "has no width and height");
  check_fails(inverting("--buffer result"), 2, "needs a name, '=' and a value");
  check_fails(inverting("--out result=b.jpg"), 2, ".png or .pgm or .npy");
  check_fails(inverting("--out result=a.pgm"), 1, "also an input");
  check_fails(inverting("--set mask=1,2,3"), 2, "data ends");
  check_fails(inverting("--set mask=1.5"), 2, "must be a whole number");
  check_fails("twistor run invert.s --out result=b.png", 2, "--buffer result=SIZE");
  check_fails(inverting("--engine iss --buffer result=2x2"), 1, "invert.s:26");
  CHECK(list() == "a.pgm invert.s");
}

TEST_CASE_METHOD(KernelFolder, "the trace, the grid and the profile show the inside of a run") {
  const std::string trace = output(inverting("--trace | tr -s ' '"));
  CHECK_THAT(trace, ContainsSubstring("invert.s:24 vxor [$s1], [$s1], $t5 || addiu $s1, $s1, 1 # the whole point\n"));
  CHECK(std::ranges::count(trace, '\n') == 19 + 23 * 14 / (TWISTOR_SIDE * TWISTOR_SIDE) + 1);

  const std::string grids = output(inverting("--side 4 --show v3@last --show v3.u@last --show v3 | tr -s ' '"));
  CHECK_THAT(grids, ContainsSubstring(":\n -2 -1 0 1\n 2 3 4 5\n 6 7 8 9\n 10 11 12 13\n"));
  CHECK_THAT(grids, ContainsSubstring(":\n 65534 65535 0 1\n"));
  CHECK(grids.ends_with(":\n 9 9 9 9\n 9 9 9 9\n 9 9 9 9\n 9 9 9 9\n"));

  CHECK_THAT(output(inverting("--profile")), ContainsSubstring("invert\n") && ContainsSubstring("invert.s:24"));
  check_fails(inverting("--trace --engine rtl"), 2, "--trace needs --engine iss");
  check_fails(inverting("--show v32"), 2, "is not like v3");
  check_fails(inverting("--show v3@nowhere"), 2, "no label \"nowhere\"");
  check_fails(inverting("--trace > /dev/full"), 1, "No space left");
}

TEST_CASE_METHOD(KernelFolder, "files are written though the reader of a pipe has gone") {
  const std::string closed = "exec 3> >(true); wait $!; ";
  for (const char* options : {"--profile >&3", "--trace >&3", "--engine iss -v 2>&3", "--print mask >&3 || true"}) {
    INFO(options);
    output(closed + "rm -f out.png; " + inverting(options));
    CHECK(read_image(path("out.png")).pixels == negative());
  }
  write("spin.s", "spin: b spin\nnop\n");
  CHECK(run("timeout 20 twistor run spin.s --trace | head -n 1").status == 128 + SIGPIPE);
}

TEST_CASE_METHOD(KernelFolder, "an output's name fits what is written") {
  check_fails("twistor asm invert.s -o a.pgm", 2, "a.pgm would not hold what its name says");
  check_fails("twistor disasm invert.s -o B.NPY", 2, "name a .s or .inc file");
  check_fails(inverting("--stats s.png"), 2, "name a .json file");
  check_fails(inverting("--out-raw result=raw.npy"), 2, "raw.npy");
  write("frame.001", read("a.pgm"));
  check_fails("twistor asm invert.s -o frame.001", 2, "frame.001 holds a picture");
  CHECK(read("frame.001") == read("a.pgm"));
}

TEST_CASE_METHOD(KernelFolder, "a forgotten output's name destroys no program") {
  output("cp invert.s 1.asm; cp invert.s 2.asm; twistor asm 1.asm -o 1.bin; cp 1.bin 2.bin");
  check_fails("twistor asm -o *.asm", 2, "1.asm holds text");
  check_fails("twistor disasm -o *.bin", 2, "1.bin holds a program image");
  check_fails("twistor disasm -o *.asm", 2, "1.asm holds text");
  output("twistor disasm 1.bin -o again.inc && twistor disasm 2.bin -o again.inc");
  CHECK(read("1.asm") == read("2.asm"));
  CHECK(read("1.bin") == read("2.bin"));
}

TEST_CASE_METHOD(KernelFolder, "an image has the same bytes wherever it is assembled") {
  for (const std::string folder : {"one", "other/deeper"}) {
    write(folder + "/mine/step.inc", "nop\n");
    write(folder + "/main.s", ".include \"lib/scalar.inc\"\n.include \"step.inc\"\nat_most $t0, $zero, 3\nhalt\n");
  }
  const std::string image = output("cd one; twistor asm main.s -I mine");
  CHECK(output("twistor asm \"$PWD/other/deeper/main.s\" -I ./other/deeper/mine/") == image);
  CHECK_THAT(image, ContainsSubstring("lib/scalar.inc") && !ContainsSubstring("/lib/"));
}

TEST_CASE_METHOD(KernelFolder, "an image of the first release opens whole, and runs") {
  const std::string stored = source_dir() + "/tb/cli/stored/version1.img";
  const Program program = read_program_image(read_file(stored));
  CHECK(program.geometry == Geometry{4, 2048, 4096, 16384, 1024});
  CHECK(program.text_labels == std::map<std::string, std::uint32_t>{{"main", 0}, {"last", 20}});
  CHECK(program.data_labels == std::map<std::string, std::uint32_t>{{"factor", 0}, {"total", 4}});
  CHECK(program.stages == std::vector<std::string>{"work"});
  REQUIRE(program.lines.size() == 6);
  CHECK(fmt::format("{}:{} {}", program.lines[2].file, program.lines[2].line, program.lines[2].routine) ==
        "version1.s:9 main");
  CHECK(output("twistor run --engine iss --print total '" + stored + "'") == "total = 360\n");
}

TEST_CASE_METHOD(KernelFolder, "the memories' sizes can be given as the side can") {
  write("sizes.s", ".data\nsizes: .word LOCAL_WORDS, CONTROL_WORDS, DATA_BYTES, TABLE_WORDS\n.text\nhalt\n");
  output("twistor asm sizes.s --local-words 512 --control-words 256 --data-bytes 1024 --table-words 64 -o s.img");
  CHECK(output("twistor run s.img --engine iss --print sizes:4") == "sizes = 512 256 1024 64\n");
  check_fails("twistor run s.img", 1, "assembled for");
  check_fails("twistor run s.img --local-words 1024", 2, "assembled for local-words 512, not 1024");
  check_fails("twistor asm sizes.s --data-bytes 1000", 2, "not a power of two");
}

TEST_CASE_METHOD(KernelFolder, "-D sets a constant, and --header writes the interface") {
  write("my-gain.s", "GAIN = 2\n.export GAIN\n.parameters\nu32 gain = 4 * GAIN\n.endparameters\nhalt\n");
  const std::string command = "twistor run my-gain.s --engine iss --print gain ";
  CHECK(output(command + "; " + command + "-D GAIN=0x10; " + command + "-DGAIN=1.5") ==
        "gain = 8\ngain = 64\ngain = 6\n");
  check_fails(command + "-D GAIN=much", 2, "is not a number");
  check_fails("twistor asm my-gain.s | twistor run - -D GAIN=3", 2, "needs source");
  CHECK_THAT(output("twistor asm my-gain.s -D GAIN=77 --header -"),
             ContainsSubstring("my_gain") && ContainsSubstring("77"));
}

TEST_CASE_METHOD(KernelFolder, "arrays go in and out as .npy") {
  write("widen.s", R"(.data
a: .word 0
a_width: .word 0
a_height: .word 0
b: .word 0
.text
    li $t0, 6
    dmaset LENGTH, $t0
    li $t0, 1
    dmaset ROWS, $t0
    dmaset RUN, $t0
    lw $t1, a
    dmaload $t1, $zero
    dmawait 0
    vmul [0], [0], -2
    lw $t1, b
    dmastore $t1, $zero
    halt
)");
  const auto npy = [](const char* descr, const std::vector<std::size_t>& shape,
                      const std::vector<std::int16_t>& values) {
    return encode_npy(descr, shape, std::as_bytes(std::span(values)));
  };
  const std::string command = "twistor run widen.s --engine iss --in a=a.npy --out b=b.npy ";
  const std::vector<std::int16_t> doubled{-2, -4, -6, -8, 10, -2000};
  write("a.npy", npy("<i2", {2, 3}, {1, 2, 3, 4, -5, 1000}));
  CHECK(output(command + "--print a_width:2") == "a_width = 3 2\n");
  CHECK(read("b.npy") == npy("<i2", {2, 3}, doubled));
  output(command + "--buffer b=uint16");
  CHECK(read("b.npy") == npy("<u2", {2, 3}, doubled));

  std::string turned = npy(">i2", {2, 3}, {0x100, 0x400, 0x200, -0x401, 0x300, -0x17fd});
  write("a.npy", turned.replace(turned.find("False"), 5, "True "));
  output(command + "--buffer b=6:int16");
  CHECK(read("b.npy") == npy("<i2", {6}, doubled));
  CHECK_THAT(read("b.npy"), ContainsSubstring("'shape': (6,)"));

  check_fails(command + "--buffer b=3x2:int16 --out b=b.png", 2, "is not of uint8");
  check_fails(command + "--buffer b=6:half", 2, "is not uint8, int8");
  write("a.npy", npy("<f4", {1}, {0, 0}));
  check_fails(command, 1, "a.npy: its elements are float32");
  write("a.npy", npy("<i2", {2, 3}, {1}));
  check_fails(command, 1, "its shape needs 12 bytes, and it has 2");
}

TEST_CASE_METHOD(KernelFolder, "the memory's options cost cycles and change no result") {
  output(inverting("--stats stats.json"));
  const std::uint64_t usual = statistic("cycles");
  for (const char* options : {"--latency 200", "--beat-cycles 8", "--stalls 80 --seed 7"}) {
    INFO(options);
    output(inverting(fmt::format("--stats stats.json {}", options)));
    CHECK(statistic("cycles") > usual);
    CHECK(read_image(path("out.png")).pixels == negative());
  }
}

TEST_CASE_METHOD(KernelFolder, "a waveform starts at a cycle, a label or a stage") {
  for (const char* start : {"--wave-from 20", "--wave-label last", "--wave-stage work"}) {
    INFO(start);
    output(inverting(fmt::format("--wave w.fst --wave-cycles 10 {}", start)));
    CHECK(read("w.fst").size() > 1000);
  }
  const std::string old = read("w.fst");
  check_fails(inverting("--wave w.fst --wave-stage rest"), 2, "no stage \"rest\"");
  CHECK(read("w.fst") == old);
  check_fails(inverting("--wave w.fst --wave-from 1000000"), 0, "no run reached");
  check_fails(inverting("--wave-label last"), 2, "requires --wave");
}

TEST_CASE_METHOD(KernelFolder, "an endless program meets the cycle limit, and shows progress only on a terminal") {
  write("spin.s", "spin: b spin\nnop\n");
  for (const char* engine : {"rtl", "iss"}) {
    check_fails(fmt::format("twistor run spin.s --cycle-limit 500 --engine {}", engine), 1, "watchdog");
  }
  const std::string spin = "timeout --foreground 2 twistor run spin.s --engine iss";
  CHECK_THAT(run(fmt::format("{0} 2>plain & script -qc '{0}' /dev/null; wait", spin)).out,
             ContainsSubstring("million cycles in"));
  CHECK(read("plain").empty());
}

TEST_CASE_METHOD(KernelFolder, "SIFT prints the same on all engines, and only the RTL's cycles are measured") {
  const std::string golden = output("twistor sift a.pgm --engine golden --stats stats.json");
  REQUIRE(statistic("keypoints") > 0);
  CHECK(statistic("keypoints") == std::stoull(golden));
  CHECK_THAT(read("stats.json"), !ContainsSubstring("cycles"));

  CHECK(output("twistor sift a.pgm --engine iss --stats stats.json") == golden);
  CHECK_THAT(read("stats.json"), ContainsSubstring("\"cycles_estimated\": true"));

  const Outcome rtl = run("twistor sift --stats stats.json --verbose < a.pgm");
  CHECK(rtl.out == golden);
  CHECK_THAT(read("stats.json"), ContainsSubstring("\"engine\": \"rtl\"") && ContainsSubstring("\"stages\": {"));
  CHECK_THAT(rtl.err, ContainsSubstring(std::to_string(statistic("cycles"))) && ContainsSubstring("Cycles by stage"));
}

}  // namespace
}  // namespace twistor::test
