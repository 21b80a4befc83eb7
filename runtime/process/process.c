#include "runtime/process/process.h"

#include "sim/os/os.h"

#include <string.h>

HostProcess process = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local ApiCall current_call;

void process_spawn(void *(*body)(void *), void *argument) {
    pthread_t thread;
    int status = os_thread_start(&thread, body, argument);
    if (status)
        fatal("cannot start a thread: %s", strerror(status));
    pthread_detach(thread);
}

int call_enter(const char *name, const void *caller) {
    if (current_call.depth == 0) {
        pthread_mutex_lock(&process.lock);
        current_call = (ApiCall){name, caller, .in_callback = current_call.in_callback};
    }
    return (int)++current_call.depth;
}

void call_leave(const int *entered) {
    (void)entered;
    if (--current_call.depth == 0)
        pthread_mutex_unlock(&process.lock);
}

const void *call_site(void) {
    bool wanted = process.options.check_bounds || process.options.profile;
    if (!current_call.site)
        current_call.site = wanted ? host_call_site(current_call.caller) : current_call.caller;
    return current_call.site;
}
