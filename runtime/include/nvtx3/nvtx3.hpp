/* NVTX for C++: a range that lasts as long as its scope. */
#ifndef CUSIM_NVTX3_HPP
#define CUSIM_NVTX3_HPP

#include "nvToolsExt.h"

#include <string>

namespace nvtx3 {

/* The reports show no colours, categories or payloads. */
struct rgb {
    constexpr rgb(uint8_t, uint8_t, uint8_t) {}
};

struct category {
    constexpr explicit category(uint32_t) {}
};

struct payload {
    template <class Number> constexpr explicit payload(Number) {}
};

struct message {
    message(const char *text) : text(text) {}

    message(std::string text) : text(std::move(text)) {}

    std::string text;
};

class event_attributes {
  public:
    template <class... Parts> explicit event_attributes(const Parts &...parts) {
        (void)std::initializer_list<int>{(take(parts), 0)...};
    }

    const char *name() const { return text.c_str(); }

  private:
    void take(const message &given) { text = given.text; }

    void take(const event_attributes &given) { text = given.text; }

    void take(rgb) {}

    void take(category) {}

    void take(payload) {}

    std::string text;
};

struct scoped_range {
    template <class... Parts> explicit scoped_range(const Parts &...parts) {
        nvtxRangePushA(event_attributes(parts...).name());
    }

    scoped_range(const scoped_range &) = delete;
    scoped_range &operator=(const scoped_range &) = delete;

    ~scoped_range() { nvtxRangePop(); }
};

template <class... Parts> void mark(const Parts &...parts) {
    nvtxMarkA(event_attributes(parts...).name());
}

} // namespace nvtx3

#define NVTX3_FUNC_RANGE() ::nvtx3::scoped_range nvtx3_function_range(__func__)

#endif
