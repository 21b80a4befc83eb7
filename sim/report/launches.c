#include "sim/report/launches.h"

#include "sim/report/record.h"

#include <uthash.h>

typedef struct SiteKey {
    const void *host_address;
    Dim3 grid, block;
    char kernel[];
} SiteKey;

/* A kernel launched in one shape from one place. */
typedef struct LaunchSite {
    SiteKey *key;
    json_t *issued; /* a launch before it has run */
    json_t *latest; /* the last one that was updated */
    UT_hash_handle hh;
} LaunchSite;

void launches_init(Launches *launches) {
    *launches = (Launches){.list = json_array()};
}

void launches_free(Launches *launches) {
    LaunchSite *site = launches->sites;
    HASH_CLEAR(hh, launches->sites);
    while (site) {
        LaunchSite *next = site->hh.next;
        json_decref(site->issued);
        json_decref(site->latest);
        free(site->key);
        free(site);
        site = next;
    }
    free(launches->site_of.items);
    json_decref(launches->list);
}

static json_t *describe(const SiteKey *key) {
    char *name = readable_name(key->kernel);
    json_t *launch = json_pack("{so so so}", "kernel", json_text(name), "grid",
                               json_dim3(key->grid), "block", json_dim3(key->block));
    if (key->host_address)
        json_object_set_new(launch, "host_address", json_integer((json_int_t)key->host_address));
    free(name);
    return launch;
}

size_t launches_add(Launches *launches, const char *kernel, Dim3 grid, Dim3 block,
                    const void *host_address) {
    size_t name_size = strlen(kernel) + 1, size = sizeof(SiteKey) + name_size;
    SiteKey *key = allocate(1, size);
    *key = (SiteKey){host_address, grid, block};
    memcpy(key->kernel, kernel, name_size);
    LaunchSite *site = NULL;
    HASH_FIND(hh, launches->sites, key, size, site);
    if (site) {
        free(key);
    } else {
        site = allocate(1, sizeof *site);
        site->key = key;
        site->issued = describe(key);
        HASH_ADD_KEYPTR(hh, launches->sites, key, size, site);
    }
    json_array_append(launches->list, site->issued);
    PUSH(launches->site_of, site);
    return launches->site_of.count - 1;
}

void launches_update(Launches *launches, size_t index, json_t *fields) {
    LaunchSite *site = launches->site_of.items[index];
    json_t *launch = json_copy(json_array_get(launches->list, index));
    json_object_update(launch, fields);
    json_object_del(launch, "rules");
    if (!json_equal(launch, site->latest)) {
        json_decref(site->latest);
        site->latest = json_incref(launch);
    }
    json_array_set(launches->list, index, site->latest);
    json_decref(launch);
    json_decref(fields);
}
