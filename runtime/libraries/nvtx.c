/* NVTX. A range goes into the record when it closes, with the launches that were issued in it. */
#include "runtime/api/api.h"
#include "runtime/include/nvtx3/nvToolsExt.h"
#include "runtime/queue/timeline.h"

#include <wchar.h>

/* A domain and a registered string are each just their text. */
typedef struct NvtxRange {
    nvtxRangeId_t id;
    const char *domain;
    bool stacked;
    pthread_t thread;
    json_t *fields; /* null unless the run is profiled */
    size_t first_launch;
} NvtxRange;

static VECTOR(NvtxRange) open_ranges;
static nvtxRangeId_t ranges_begun;
static VECTOR(char *) texts;

/* Equal texts give one handle. */
static void *intern(const char *text) {
    API_QUERY;
    text = text ? text : "";
    EACH(known, texts)
        if (!strcmp(*known, text))
            return *known;
    PUSH(texts, copy_text(text));
    return texts.items[texts.count - 1];
}

nvtxDomainHandle_t nvtxDomainCreateA(const char *name) {
    return intern(name);
}

nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t domain, const char *text) {
    (void)domain;
    return intern(text);
}

/* Whatever the locale, wchar_t holds Unicode, and JSON has an escape for every character. */
static json_t *wide_name(const wchar_t *text) {
    char *quoted = allocate(wcslen(text) + 1, sizeof "\\ud800\\udc00"), *end = quoted;
    *end++ = '"';
    for (const wchar_t *at = text; *at; at++) {
        unsigned code = (unsigned)*at, high = (code - 0x10000) >> 10;
        end += code < 0x10000 ? sprintf(end, "\\u%04x", code)
                              : sprintf(end, "\\u%04x\\u%04x", 0xd800 | (high & 0x3ff),
                                        0xdc00 | (code & 0x3ff));
    }
    *end = '"';
    json_t *name = json_loads(quoted, JSON_DECODE_ANY, NULL);
    free(quoted);
    return name ? name : json_text("");
}

static json_t *name_of(const nvtxEventAttributes_t *attributes) {
    if (!attributes || attributes->messageType == NVTX_MESSAGE_UNKNOWN ||
        !attributes->message.ascii)
        return json_text("");
    return attributes->messageType == NVTX_MESSAGE_TYPE_UNICODE
               ? wide_name(attributes->message.unicode)
               : json_text(attributes->message.ascii);
}

static bool is_on_stack(const NvtxRange *range, const void *domain) {
    return range->stacked && range->domain == domain &&
           pthread_equal(range->thread, pthread_self());
}

static int stack_depth(const void *domain) {
    int depth = 0;
    EACH(range, open_ranges)
        depth += is_on_stack(range, domain);
    return depth;
}

static NvtxRange *begin(Context *context, const void *domain,
                        const nvtxEventAttributes_t *attributes, bool stacked) {
    NvtxRange range = {++ranges_begun, domain, stacked,
                       pthread_self(), NULL,   recorder_launch_count(process.record)};
    if (process.options.profile)
        range.fields =
            json_pack("{so,so*,si,sf,sI,sI}", "name", name_of(attributes), "domain",
                      domain ? json_text(domain) : NULL, "depth", stack_depth(domain), "start",
                      timeline_host_now(context), "first_launch", (json_int_t)range.first_launch,
                      "host_address", (json_int_t)(uintptr_t)call_site());
    PUSH(open_ranges, range);
    return &open_ranges.items[open_ranges.count - 1];
}

static void end(Context *context, NvtxRange *range) {
    if (range->fields) {
        size_t launches = recorder_launch_count(process.record) - range->first_launch;
        json_object_set_new(range->fields, "end", json_real(timeline_host_now(context)));
        json_object_set_new(range->fields, "launches", json_integer((json_int_t)launches));
        recorder_append(process.record, "ranges", range->fields);
    }
    NvtxRange *last = &open_ranges.items[--open_ranges.count];
    memmove(range, range + 1, (size_t)(last - range) * sizeof *range);
}

void nvtxDomainMarkEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes) {
    API_QUERY;
    NvtxRange *mark = begin(context, domain, attributes, false);
    json_object_set_new(mark->fields, "mark", json_true());
    end(context, mark);
}

nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain,
                                     const nvtxEventAttributes_t *attributes) {
    API_QUERY;
    return begin(context, domain, attributes, false)->id;
}

void nvtxRangeEnd(nvtxRangeId_t range) {
    API_QUERY;
    for (size_t i = open_ranges.count; i--;)
        if (open_ranges.items[i].id == range)
            end(context, &open_ranges.items[i]);
}

void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {
    (void)domain;
    nvtxRangeEnd(range);
}

int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes) {
    API_QUERY;
    begin(context, domain, attributes, true);
    return stack_depth(domain) - 1;
}

int nvtxDomainRangePop(nvtxDomainHandle_t domain) {
    API_QUERY;
    for (size_t i = open_ranges.count; i--;) {
        if (is_on_stack(&open_ranges.items[i], domain)) {
            end(context, &open_ranges.items[i]);
            return stack_depth(domain);
        }
    }
    return -1;
}

int nvtxRangePop(void) {
    return nvtxDomainRangePop(NULL);
}

/* The three ways to name something in the default domain. */
#define MESSAGE(type, member)                                                                      \
    &(nvtxEventAttributes_t) {                                                                     \
        .messageType = (type), .message.member = message                                           \
    }
#define FORMS(Result, name, give)                                                                  \
    Result nvtx##name##Ex(const nvtxEventAttributes_t *attributes) {                               \
        API_QUERY;                                                                                 \
        give nvtxDomain##name##Ex(NULL, attributes);                                               \
    }                                                                                              \
    Result nvtx##name##A(const char *message) {                                                    \
        API_QUERY;                                                                                 \
        give nvtxDomain##name##Ex(NULL, MESSAGE(NVTX_MESSAGE_TYPE_ASCII, ascii));                  \
    }                                                                                              \
    Result nvtx##name##W(const wchar_t *message) {                                                 \
        API_QUERY;                                                                                 \
        give nvtxDomain##name##Ex(NULL, MESSAGE(NVTX_MESSAGE_TYPE_UNICODE, unicode));              \
    }
FORMS(void, Mark, )
FORMS(nvtxRangeId_t, RangeStart, return )
FORMS(int, RangePush, return )
