/* A copy by a whole group, which its members may read after wait(). */
#ifndef CUSIM_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define CUSIM_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#pragma GCC system_header

#include "../cooperative_groups.h"
#include "../cusim/group_copy.h"

#ifdef __CUDA__
namespace cooperative_groups {

template <class Group>
CUSIM_DEVICE void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
    __cusim::group_copy(group, to, from, bytes);
    __pipeline_commit();
}

/* Copies as many elements as both sides have. */
template <class Group, class Element>
CUSIM_DEVICE void memcpy_async(const Group &group, Element *to, size_t room, const Element *from,
                               size_t count) {
    memcpy_async(group, to, from, (room < count ? room : count) * sizeof(Element));
}

template <unsigned Copies, class Group> CUSIM_DEVICE void wait_prior(const Group &group) {
    __pipeline_wait_prior(Copies);
    group.sync();
}

template <class Group> CUSIM_DEVICE void wait(const Group &group) {
    wait_prior<0>(group);
}

} // namespace cooperative_groups
#endif

#endif
