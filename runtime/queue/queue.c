#include "runtime/queue/queue.h"

#include "runtime/kernels/modules.h"
#include "runtime/kernels/output.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/queue/streams.h"
#include "runtime/queue/timeline.h"
#include "runtime/races/hazards.h"
#include "runtime/races/watch.h"
#include "sim/base/random.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

/* Past this many tasks the oldest run, as they would when a GPU's queue is full. */
enum { MAX_PENDING = 4096 };

/*
 * A host may wait without telling the runtime: for a callback to signal it, or in a loop that was
 * not compiled by cusim-cc. Work therefore runs by itself once the host has been silent this long.
 */
#define CALLBACK_PATIENCE_SECONDS 0.1
#define UNWATCHED_PATIENCE_SECONDS 0.5
#define WATCHED_PATIENCE_SECONDS 5.0

/* How long a kernel may wait for host memory while a host thread waits for the kernel. */
#define STANDOFF_SECONDS 3.0

static struct {
    TaskOrder issued, finished, host;
    uint64_t count;
    size_t pending, pending_callbacks;
    size_t running_callbacks;
    bool kernel_running;
    bool exiting;
    Random random;

    pthread_cond_t changed; /* a task has finished, or a kernel is waiting for the host */
    unsigned waiters;       /* host threads */
    uint64_t stalls;        /* times that a kernel has waited for the host */
    double standoff_began;

    pthread_cond_t summons; /* for the background thread */
    bool has_background, background_sleeps;
    TaskOrder summoned;
} queue = {.changed = PTHREAD_COND_INITIALIZER, .summons = PTHREAD_COND_INITIALIZER};

const TaskOrder *queue_host_order(void) {
    return &queue.host;
}

uint64_t queue_issued(void) {
    return queue.count;
}

bool queue_is_settled(void) {
    return order_covers(&queue.host, &queue.issued);
}

/* False if the time ran out. */
static bool wait_at_most(pthread_cond_t *condition, double seconds) {
    double until = wall_seconds() + seconds;
    struct timespec time = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    return pthread_cond_clockwait(condition, &runtime.lock, CLOCK_MONOTONIC, &time) != ETIMEDOUT;
}

/* Running tasks. */

static bool is_ready(const Task *task) {
    return !task->running && order_covers(&queue.finished, &task->after);
}

static bool is_within(const Task *task, const TaskOrder *order) {
    return task->number <= order_at(order, task->stream->slot);
}

/* Running such a task before anybody waits for it could hang a correct program. */
static bool may_wait_for_host(const Task *task) {
    return task->work.kind == WORK_HOST ||
           (task->work.kind == WORK_KERNEL && task->work.launch.kernel->polls);
}

static Task *choose_task(const TaskOrder *goal) {
    uint64_t seed = runtime.options.seed, candidates = 0;
    Task *chosen = NULL;
    EACH(stream, *all_streams()) {
        Task *task = (*stream)->first;
        if (!task || !(is_within(task, goal) || (seed && !may_wait_for_host(task))))
            continue;
        if (!seed && chosen && chosen->number < task->number)
            continue;
        if (is_ready(task) && (!seed || random_below(&queue.random, ++candidates) == 0))
            chosen = task;
    }
    return chosen;
}

/* Whether anything that the task is not ordered with has happened, or can still happen. */
static bool is_contended(const Task *task) {
    if (!task->awaited || watch_saw_host_since(task->number))
        return true;
    for (size_t slot = 0; slot < queue.issued.count; slot++)
        if (slot != task->stream->slot && queue.issued.items[slot] > order_at(&task->after, slot))
            return true;
    return false;
}

static void start_on_timeline(Task *task) {
    EACH(other, *all_streams())
        if (*other == task->stream || streams_take_turns(*other, task->stream))
            timeline_not_before(task, (*other)->idle_from);
}

static void perform(Task *task) {
    if (task->work.kind == WORK_HOST) {
        if (queue.exiting)
            return; /* what it refers to is gone */
        /* It may tell any thread that the work before it is done. */
        order_join(&queue.host, &task->after);
        queue.running_callbacks++;
        task->work.run(task);
        queue.running_callbacks--;
        order_raise(&queue.host, task->stream->slot, task->number);
    } else if (!runtime.sticky || task->work.kind >= WORK_PREFETCH) {
        queue.kernel_running = true;
        queue.standoff_began = 0;
        task->work.run(task);
        queue.kernel_running = false;
    }
}

static void run_task(Task *task, bool awaited) {
    Stream *stream = task->stream;
    task->running = true;
    task->awaited = awaited;
    task->contended = runtime.options.check_all && is_contended(task);
    start_on_timeline(task);
    perform(task);

    stream->idle_from = task->time;
    stream->first = task->next;
    order_raise(&queue.finished, stream->slot, task->number);
    queue.pending--;
    queue.pending_callbacks -= task->work.kind == WORK_HOST;
    if (!awaited)
        output_note_unawaited(task);
    if (task->contended)
        hazards_conclude();
    work_free(&task->work);
    free(task->after.items);
    free(task);
    watch_refresh();
    pthread_cond_broadcast(&queue.changed);
}

/* The goal is copied, because another thread may change it while a kernel runs. */
static void run_until(const TaskOrder *order, bool awaited) {
    TaskOrder goal = {0};
    order_join(&goal, order);
    while (!order_covers(&queue.finished, &goal)) {
        Task *task = queue.kernel_running ? NULL : choose_task(&goal);
        if (task)
            run_task(task, awaited && is_within(task, &goal));
        else
            pthread_cond_wait(&queue.changed, &runtime.lock);
    }
    if (awaited)
        order_join(&queue.host, &goal);
    free(goal.items);
}

static void block_until(const TaskOrder *order, bool awaited) {
    queue.waiters++;
    run_until(order, awaited);
    queue.waiters--;
}

/* The background thread runs tasks for a host that is not waiting. */

/* 0 if the host cannot be waiting for any of the pending work. */
static double patience(void) {
    if (queue.pending_callbacks)
        return CALLBACK_PATIENCE_SECONDS;
    if (!queue.pending || !watch_has_shared_memory())
        return 0;
    return modules_watch_host() ? WATCHED_PATIENCE_SECONDS : UNWATCHED_PATIENCE_SECONDS;
}

static void *run_in_background(void *unused) {
    API_ENTER("a stream", NULL);
    for (;;) {
        run_until(&queue.summoned, false);
        if (!order_covers(&queue.finished, &queue.summoned))
            continue;
        uint64_t count = queue.count;
        if (patience() <= 0) {
            queue.background_sleeps = true;
            pthread_cond_wait(&queue.summons, &runtime.lock);
            queue.background_sleeps = false;
        } else if (!wait_at_most(&queue.summons, patience()) && count == queue.count &&
                   !queue.waiters) {
            order_join(&queue.summoned, &queue.issued);
        }
    }
    return unused;
}

static void wake_background(void) {
    if (!queue.has_background)
        runtime_spawn(run_in_background);
    queue.has_background = true;
    queue.background_sleeps = false;
    pthread_cond_signal(&queue.summons);
}

static void let_run(const TaskOrder *order) {
    if (order_covers(&queue.finished, order))
        return;
    order_join(&queue.summoned, order);
    wake_background();
    uint64_t stalls = queue.stalls;
    while (!order_covers(&queue.finished, &queue.summoned) && stalls == queue.stalls)
        if (!wait_at_most(&queue.changed, CALLBACK_PATIENCE_SECONDS) && queue.running_callbacks)
            break;
}

void queue_let_run(void) {
    let_run(&queue.issued);
}

bool queue_host_may_write(void *unused) {
    (void)unused;
    pthread_mutex_lock(&runtime.lock);
    queue.stalls++;
    pthread_cond_broadcast(&queue.changed);
    if (!queue.waiters || queue.standoff_began <= 0)
        queue.standoff_began = wall_seconds();
    bool may = wall_seconds() - queue.standoff_began < STANDOFF_SECONDS;
    pthread_mutex_unlock(&runtime.lock);
    usleep(50);
    return may;
}

/* Issuing tasks. */

void queue_order_of(const Stream *stream, TaskOrder *order) {
    order_join(order, &stream->order);
    EACH(other, *all_streams())
        if (streams_take_turns(*other, stream))
            order_join(order, &(*other)->order);
}

static void relieve(void) {
    const Task *oldest = NULL;
    EACH(stream, *all_streams())
        if ((*stream)->first && (!oldest || (*stream)->first->number < oldest->number))
            oldest = (*stream)->first;
    if (!oldest)
        return;
    TaskOrder goal = {0};
    order_raise(&goal, oldest->stream->slot, oldest->number);
    if (may_wait_for_host(oldest))
        let_run(&goal);
    else
        block_until(&goal, false);
    free(goal.items);
}

cudaError_t queue_submit(Stream *stream, Work *work) {
    if (capture_concerns(stream))
        return capture_work(stream, work);
    if (queue.pending >= MAX_PENDING)
        relieve();
    if (queue.count == 0)
        queue.random.state = scramble(runtime.options.seed);
    Task *task = allocate(1, sizeof *task);
    *task = (Task){.work = *work, .stream = stream, .number = ++queue.count};
    task->time = timeline_issue(work->kind);
    if (work->kind == WORK_KERNEL)
        task->record_index = record_add_launch(runtime.record, work->name, work->launch.shape.grid,
                                               work->launch.shape.block, work->site);
    queue_order_of(stream, &task->after);
    order_join(&task->after, &queue.host);
    order_join(&stream->order, &task->after);
    order_raise(&stream->order, stream->slot, task->number);
    order_raise(&queue.issued, stream->slot, task->number);

    *(stream->first ? &stream->last->next : &stream->first) = task;
    stream->last = task;
    stream->polled = false;
    queue.pending++;
    queue.pending_callbacks += work->kind == WORK_HOST;
    bool first_callback = work->kind == WORK_HOST && queue.pending_callbacks == 1;
    if (first_callback || (patience() > 0 && (!queue.has_background || queue.background_sleeps)))
        wake_background();
    watch_refresh();
    return cudaSuccess;
}

cudaError_t queue_submit_to(cudaStream_t handle, Work *work) {
    Stream *stream = NULL;
    cudaError_t status = stream_find(handle, &stream);
    if (status == cudaSuccess)
        return queue_submit(stream, work);
    work_free(work);
    return status;
}

/* Waiting. */

static void host_has_advanced(void) {
    EACH(stream, *all_streams()) {
        size_t slot = (*stream)->slot;
        if (order_at(&queue.host, slot) == order_at(&queue.finished, slot))
            timeline_host_waits((*stream)->idle_from);
    }
    if (queue_is_settled())
        hazards_forget_all();
    watch_refresh();
}

cudaError_t queue_complete(const TaskOrder *order) {
    block_until(order, true);
    host_has_advanced();
    return api_status();
}

cudaError_t queue_wait_for(const TaskOrder *order) {
    cudaError_t status = queue_complete(order);
    output_flush();
    return status;
}

cudaError_t queue_wait_for_stream(Stream *stream) {
    if (stream->id)
        return queue_wait_for(&stream->order);
    TaskOrder order = {0};
    queue_order_of(stream, &order);
    cudaError_t status = queue_wait_for(&order);
    free(order.items);
    return status;
}

cudaError_t queue_wait_for_device(void) {
    return queue_wait_for(&queue.issued);
}

cudaError_t queue_poll(const TaskOrder *order, bool *polled) {
    if (!order_covers(&queue.host, order) && !*polled) {
        *polled = true;
        return cudaErrorNotReady;
    }
    let_run(order);
    return order_covers(&queue.finished, order) ? queue_complete(order) : cudaErrorNotReady;
}

bool queue_has_work_within(const TaskOrder *order) {
    EACH(stream, *all_streams())
        for (const Task *task = (*stream)->first; task && is_within(task, order); task = task->next)
            if (task->work.kind < WORK_FREE)
                return true;
    return false;
}

void queue_run(const TaskOrder *order) {
    block_until(order, false);
}

void queue_run_all(void) {
    queue_run(&queue.issued);
}

void queue_observe_finished(void) {
    order_join(&queue.host, &queue.finished);
    watch_refresh();
}

void queue_pause(void) {
    queue.waiters++;
    while (queue.kernel_running)
        pthread_cond_wait(&queue.changed, &runtime.lock);
    queue.waiters--;
}

void queue_reset(void) {
    EACH(stream, *all_streams())
        if ((*stream)->id)
            stream_destroy(*stream);
}

void queue_finish(void) {
    queue.exiting = true;
    if (!queue.running_callbacks) /* one may be waiting for the thread that is leaving */
        queue_run_all();
}
