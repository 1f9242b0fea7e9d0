# From a frame to the places of objects in it. docs/use/find.md describes the method, and sw/programs/find/golden has the
# same steps in C++.

.include "interface.inc"                    # first, so that both jobs have one address at every side
.link sift, "sift/sift.s"

.include "span.s"

RESULT_END = first_pair + 4

MAX_OBJECT_SHIFT = 9

# As many units as 15 bits allow.
.procedure choose_units
    .scalar shift
    set shift, MAX_OBJECT_SHIFT
    while max(sought_word(object.width), sought_word(object.height)) << shift > 1 << 15
        set shift, shift - 1
    end
    sw shift, its_shift
    sw (sought_word(object.width) - 1) << shift, its_last
    sw (sought_word(object.height) - 1) << shift, its_last + 4
.endprocedure

# Both give the reason why there is no copy of the object, or 0 with the result filled in.
.procedure fit_pairs -> scalar against
    set against, FEW_INLIERS
    if best_hypothesis(choose_distinct())
        call refit
        call against, judge()
    end
    if against == 0
        sw visible_share(), visible
        call store_part
        sw lw(its_shift), model_shift
        sw (lw(its_pairs) - lw(pairs_address)) // pair.BYTES, first_pair
    end
.endprocedure

.procedure seek -> scalar against
    set against, FEW_FEATURES
    if min(lw(features), sought_word(object.count)) >= MIN_INLIERS
        call match_object
        call against, fit_pairs()
    end
.endprocedure

# Writes a result for each copy from `target` on, up to the first that is not found.
.procedure seek_copies(scalar target)
    for copy, 0, lw(copies)
        call clear_words(matches, (RESULT_END - matches) / 4)
        sw seek(), reason
        sw lw(reason) == 0, found
        if lw(reason) != 0
            call clear_words(model, (RESULT_END - model) / 4)
        end
        single_row result.WORDS
        dmastore.c target + copy * result.BYTES, status
        dmawait 0
        if lw(reason) != 0 or copy + 1 == lw(copies)
            return
        end
        call take_probes
        sw lw(its_pairs) + sought_word(object.count) * pair.BYTES, its_pairs
    end
.endprocedure

.procedure seek_objects
    .for word, 0, object.BYTES / 4
        sw lw(object_count + 4 * word), sought + 4 * word
    .endfor
    sw lw(object_address), its_features
    for number, 0, lw(further_objects) + 1
        if number > 0
            single_row object.WORDS
            dmaload.c lw(objects_address) + (number - 1) * object.BYTES, sought
            dmawait 0
        end
        if number == 0 or lw(copies) > 1    # the last object's copies may have taken some
            call write_probes
        end
        call choose_units
        features_before = (lw(its_features) - lw(object_address)) // sift.feature.BYTES
        sw lw(pairs_address) + features_before * lw(copies) * pair.BYTES, its_pairs
        call seek_copies(lw(results_address) + number * lw(copies) * result.BYTES)
        sw lw(its_features) + sought_word(object.count) * sift.feature.BYTES, its_features
    end
    halt                                    # which spares loading the page of `main` again
.endprocedure

# Procedures lie in the order of their first calls: SIFT, the search, the fit. The last two just exceed control memory,
# so each further object loads some pages again. To keep those few, nothing that the fit shares is called before the
# search, and the objects' loop is not here.
.procedure main
    sw sift.find_features(), features
    sw lw(sift.status), status
    sw lw(sift.needed), needed
    call start_credit
    call seek_objects
.endprocedure
