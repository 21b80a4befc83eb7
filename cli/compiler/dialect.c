#include "cli/compiler/dialect.h"

#include "cli/compiler/mends.h"
#include "cli/system/files.h"
#include "sim/options/options.h"

#include <jansson.h>
#include <stdlib.h>

static bool translate_file(Translation *translation, const char *file, const char *messages) {
    size_t index = 0, count = translation->originals.count;
    while (index < count && strcmp(translation->originals.items[index], file) != 0)
        index++;
    char *text = file_read(index < count ? translation->copies.items[index] : file, NULL);
    bool changed = text && mend_errors(&text, file, messages);
    changed |= text && join_launch_brackets(text);
    if (changed && index == count) {
        words_add(&translation->originals, file);
        words_adopt(&translation->copies,
                    format_text("%s/copy-%zu", translation->scratch->directory, index));
    }
    if (changed)
        file_write_text(translation->copies.items[index], text);
    free(text);
    return changed;
}

static void write_overlay(Translation *translation) {
    json_t *roots = json_array();
    for (size_t i = 0; i < translation->originals.count; i++) {
        char *original = absolute_path(translation->originals.items[i]);
        json_array_append_new(roots, json_pack("{ss,ss,ss}", "type", "file", "name", original,
                                               "external-contents", translation->copies.items[i]));
        free(original);
    }
    json_t *overlay =
        json_pack("{si,sb,so}", "version", 0, "use-external-names", 0, "roots", roots);
    char *text = json_dumps(overlay, 0);
    translation->overlay = scratch_path(translation->scratch, "overlay");
    file_write_text(translation->overlay, text);
    free(text);
    json_decref(overlay);
}

bool translate(Translation *translation, const Words *files, const char *messages) {
    bool changed = false;
    EACH(file, *files)
        changed |= translate_file(translation, *file, messages);
    if (changed)
        write_overlay(translation);
    bool hides = !translation->hides_shared_functions &&
                 strstr(messages, "' in __host__ __device__ function") != NULL;
    translation->hides_shared_functions |= hides;
    return changed || hides;
}

void translation_add_flags(const Translation *translation, Words *command, bool is_device) {
    if (translation->overlay)
        WORDS_ADD(command, "-ivfsoverlay", translation->overlay);
    /* clang checks the device's side of an internal function only if a kernel calls it. */
    if (translation->hides_shared_functions && is_device)
        WORDS_ADD(command, "-U__host__", "-D__host__=__attribute__((host, internal_linkage))");
}

void translation_free(Translation *translation) {
    words_free(&translation->originals);
    words_free(&translation->copies);
}
