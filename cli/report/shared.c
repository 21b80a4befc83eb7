#include "cli/report/shared.h"

#include "sim/record/saved.h"
#include "sim/report/output.h"

#include <string.h>
#include <sys/stat.h>

bool take_value(char ***words, const char *name, const char **value) {
    const char *word = **words;
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '='))
        return false;
    *value = word[length] ? word + length + 1 : *++*words;
    if (!*value || !**value)
        fatal("%s needs a value", name);
    ++*words;
    return true;
}

void protect_input(const char *input, const char *output) {
    struct stat read, written;
    if (output && stat(input, &read) == 0 && stat(output, &written) == 0 && S_ISREG(read.st_mode) &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino)
        fatal("%s is an input, and would be overwritten", output);
}

json_t *load_record(const char *path, bool with_launches) {
    Error error;
    json_t *record = (with_launches ? record_load : record_load_for_report)(path, &error);
    if (!record)
        fatal("%s", error.text);
    return record;
}

void save_record(const json_t *record, const char *json_path, const char *html_path) {
    Error error;
    if ((json_path && !output_write(json_path, write_json, record, &error)) ||
        (html_path && !output_write(html_path, write_page, record, &error)))
        fatal("%s", error.text);
}
