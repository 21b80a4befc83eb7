#include "runtime/queue/queue.h"

#include "runtime/queue/timeline.h"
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

typedef struct TaskQueue {
    const QueueObserver *observer;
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
    bool has_background, background_sleeps, closing;
    TaskOrder summoned;
} TaskQueue;

const TaskOrder *queue_host_order(Context *context) {
    return &context->queue->host;
}

size_t queue_pending(Context *context) {
    return context->queue->pending - context->queue->kernel_running;
}

uint64_t queue_issued(Context *context) {
    return context->queue->count;
}

bool queue_is_settled(Context *context) {
    return order_covers(&context->queue->host, &context->queue->issued);
}

/* False if the time ran out. */
static bool wait_at_most(pthread_cond_t *condition, double seconds) {
    double until = wall_seconds() + seconds;
    struct timespec time = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    return pthread_cond_clockwait(condition, &process.lock, CLOCK_MONOTONIC, &time) != ETIMEDOUT;
}

/* Running tasks. */

static bool is_ready(const Task *task) {
    return !task->running && order_covers(&task->context->queue->finished, &task->after);
}

static bool is_within(const Task *task, const TaskOrder *order) {
    return task->number <= order_at(order, task->stream->slot);
}

/* Running such a task before anybody waits for it could hang a correct program. */
static bool may_wait_for_host(const Task *task) {
    return task->work.kind == WORK_HOST ||
           (task->work.kind == WORK_KERNEL && task->work.launch.polls);
}

static Task *choose_task(Context *context, const TaskOrder *goal) {
    uint64_t seed = process.options.seed, candidates = 0;
    Task *chosen = NULL;
    EACH(stream, *all_streams(context)) {
        Task *task = (*stream)->first;
        if (!task || !(is_within(task, goal) || (seed && !may_wait_for_host(task))))
            continue;
        if (!seed && chosen && chosen->number < task->number)
            continue;
        if (is_ready(task) && (!seed || random_below(&context->queue->random, ++candidates) == 0))
            chosen = task;
    }
    return chosen;
}

/* Whether anything that the task is not ordered with has happened, or can still happen. */
static bool is_contended(const Task *task) {
    TaskQueue *queue = task->context->queue;
    if (!task->awaited || queue->observer->host_has_acted_since(task->context, task->number))
        return true;
    for (size_t slot = 0; slot < queue->issued.count; slot++)
        if (slot != task->stream->slot && queue->issued.items[slot] > order_at(&task->after, slot))
            return true;
    return false;
}

static void start_on_timeline(Task *task) {
    EACH(other, *all_streams(task->context))
        if (*other == task->stream || streams_take_turns(*other, task->stream))
            timeline_not_before(task, (*other)->idle_from);
}

static void perform(Task *task) {
    TaskQueue *queue = task->context->queue;
    if (task->work.kind == WORK_HOST) {
        if (queue->exiting)
            return; /* what it refers to is gone */
        /* It may tell any thread that the work before it is done. */
        order_join(&queue->host, &task->after);
        queue->running_callbacks++;
        task->work.run(task);
        queue->running_callbacks--;
        order_raise(&queue->host, task->stream->slot, task->number);
    } else if (!task->context->sticky || task->work.kind >= WORK_PREFETCH) {
        queue->kernel_running = true;
        queue->standoff_began = 0;
        task->work.run(task);
        queue->kernel_running = false;
    }
}

static void run_task(Task *task, bool awaited) {
    Context *context = task->context;
    TaskQueue *queue = context->queue;
    Stream *stream = task->stream;
    task->running = true;
    task->awaited = awaited;
    task->contended = process.options.check_all && is_contended(task);
    start_on_timeline(task);
    perform(task);

    stream->idle_from = task->time;
    stream->first = task->next;
    order_raise(&queue->finished, stream->slot, task->number);
    queue->pending--;
    queue->pending_callbacks -= task->work.kind == WORK_HOST;
    queue->observer->task_ends(task);
    work_free(&task->work);
    free(task->after.items);
    free(task);
    queue->observer->changes();
    pthread_cond_broadcast(&queue->changed);
}

/* The goal is copied, because another thread may change it while a kernel runs. */
static void run_until(Context *context, const TaskOrder *order, bool awaited) {
    TaskQueue *queue = context->queue;
    TaskOrder goal = {0};
    order_join(&goal, order);
    while (!order_covers(&queue->finished, &goal)) {
        Task *task = queue->kernel_running ? NULL : choose_task(context, &goal);
        if (task)
            run_task(task, awaited && is_within(task, &goal));
        else
            pthread_cond_wait(&queue->changed, &process.lock);
    }
    if (awaited)
        order_join(&queue->host, &goal);
    free(goal.items);
}

static void block_until(Context *context, const TaskOrder *order, bool awaited) {
    context->queue->waiters++;
    run_until(context, order, awaited);
    context->queue->waiters--;
}

/* The background thread runs tasks for a host that is not waiting. */

/* 0 if the host cannot be waiting for any of the pending work. */
static double patience(Context *context) {
    if (context->queue->pending_callbacks)
        return CALLBACK_PATIENCE_SECONDS;
    if (!context->queue->pending || !context->shared_allocations)
        return 0;
    return process.built_by_nvcc ? UNWATCHED_PATIENCE_SECONDS : WATCHED_PATIENCE_SECONDS;
}

static void *run_in_background(void *argument) {
    Context *context = argument;
    TaskQueue *queue = context->queue;
    CALL_ENTER("a stream", NULL);
    while (!queue->closing) {
        run_until(context, &queue->summoned, false);
        if (!order_covers(&queue->finished, &queue->summoned))
            continue;
        uint64_t count = queue->count;
        if (patience(context) <= 0) {
            queue->background_sleeps = true;
            pthread_cond_wait(&queue->summons, &process.lock);
            queue->background_sleeps = false;
        } else if (!wait_at_most(&queue->summons, patience(context)) && count == queue->count &&
                   !queue->waiters) {
            order_join(&queue->summoned, &queue->issued);
        }
    }
    queue->has_background = false;
    pthread_cond_broadcast(&queue->changed);
    return NULL;
}

static void wake_background(Context *context) {
    TaskQueue *queue = context->queue;
    if (!queue->has_background)
        process_spawn(run_in_background, context);
    queue->has_background = true;
    queue->background_sleeps = false;
    pthread_cond_signal(&queue->summons);
}

static void let_run(Context *context, const TaskOrder *order) {
    TaskQueue *queue = context->queue;
    if (order_covers(&queue->finished, order))
        return;
    order_join(&queue->summoned, order);
    wake_background(context);
    uint64_t stalls = queue->stalls;
    while (!order_covers(&queue->finished, &queue->summoned) && stalls == queue->stalls)
        if (!wait_at_most(&queue->changed, CALLBACK_PATIENCE_SECONDS) && queue->running_callbacks)
            break;
}

void queue_let_run(Context *context) {
    let_run(context, &context->queue->issued);
}

bool queue_host_may_write(void *argument) {
    Context *context = argument;
    TaskQueue *queue = context->queue;
    pthread_mutex_lock(&process.lock);
    queue->stalls++;
    pthread_cond_broadcast(&queue->changed);
    if (!queue->waiters || queue->standoff_began <= 0)
        queue->standoff_began = wall_seconds();
    bool may = wall_seconds() - queue->standoff_began < STANDOFF_SECONDS;
    pthread_mutex_unlock(&process.lock);
    usleep(50);
    return may;
}

/* Issuing tasks. */

void queue_order_of(const Stream *stream, TaskOrder *order) {
    order_join(order, &stream->order);
    EACH(other, *all_streams(stream->context))
        if (streams_take_turns(*other, stream))
            order_join(order, &(*other)->order);
}

static void relieve(Context *context) {
    const Task *oldest = NULL;
    EACH(stream, *all_streams(context))
        if ((*stream)->first && (!oldest || (*stream)->first->number < oldest->number))
            oldest = (*stream)->first;
    if (!oldest)
        return;
    TaskOrder goal = {0};
    order_raise(&goal, oldest->stream->slot, oldest->number);
    if (may_wait_for_host(oldest))
        let_run(context, &goal);
    else
        block_until(context, &goal, false);
    free(goal.items);
}

void queue_submit(Stream *stream, Work *work) {
    Context *context = stream->context;
    TaskQueue *queue = context->queue;
    if (queue->pending >= MAX_PENDING)
        relieve(context);
    Task *task = allocate(1, sizeof *task);
    *task = (Task){.work = *work, .context = context, .stream = stream, .number = ++queue->count};
    task->time = timeline_issue(context, work->kind);
    if (work->kind == WORK_KERNEL)
        task->record_index =
            recorder_add_launch(process.record, work->name, work->launch.shape.grid,
                                work->launch.shape.block, work->site);
    queue_order_of(stream, &task->after);
    order_join(&task->after, &queue->host);
    order_join(&stream->order, &task->after);
    order_raise(&stream->order, stream->slot, task->number);
    order_raise(&queue->issued, stream->slot, task->number);

    *(stream->first ? &stream->last->next : &stream->first) = task;
    stream->last = task;
    stream->polled = false;
    queue->pending++;
    queue->pending_callbacks += work->kind == WORK_HOST;
    bool first_callback = work->kind == WORK_HOST && queue->pending_callbacks == 1;
    if (first_callback ||
        (patience(context) > 0 && (!queue->has_background || queue->background_sleeps)))
        wake_background(context);
    queue->observer->changes();
}

/* Waiting. */

static void host_has_advanced(Context *context) {
    TaskQueue *queue = context->queue;
    EACH(stream, *all_streams(context)) {
        size_t slot = (*stream)->slot;
        if (order_at(&queue->host, slot) == order_at(&queue->finished, slot))
            timeline_host_waits(context, (*stream)->idle_from);
    }
    if (queue_is_settled(context))
        queue->observer->settles(context);
    queue->observer->changes();
}

cudaError_t queue_complete(Context *context, const TaskOrder *order) {
    block_until(context, order, true);
    host_has_advanced(context);
    return context_status(context);
}

cudaError_t queue_wait_for(Context *context, const TaskOrder *order) {
    cudaError_t status = queue_complete(context, order);
    context->queue->observer->host_listens(context);
    return status;
}

cudaError_t queue_wait_for_stream(Stream *stream) {
    if (stream->id)
        return queue_wait_for(stream->context, &stream->order);
    TaskOrder order = {0};
    queue_order_of(stream, &order);
    cudaError_t status = queue_wait_for(stream->context, &order);
    free(order.items);
    return status;
}

cudaError_t queue_wait_for_device(Context *context) {
    return queue_wait_for(context, &context->queue->issued);
}

cudaError_t queue_poll(Context *context, const TaskOrder *order, bool *polled) {
    if (!order_covers(&context->queue->host, order) && !*polled) {
        *polled = true;
        return cudaErrorNotReady;
    }
    let_run(context, order);
    return order_covers(&context->queue->finished, order) ? queue_complete(context, order)
                                                          : cudaErrorNotReady;
}

bool queue_has_work_within(Context *context, const TaskOrder *order) {
    EACH(stream, *all_streams(context))
        for (const Task *task = (*stream)->first; task && is_within(task, order); task = task->next)
            if (task->work.kind < WORK_FREE)
                return true;
    return false;
}

void queue_run(Context *context, const TaskOrder *order) {
    block_until(context, order, false);
}

void queue_run_all(Context *context) {
    queue_run(context, &context->queue->issued);
}

void queue_observe_finished(Context *context) {
    TaskQueue *queue = context->queue;
    order_join(&queue->host, &queue->finished);
    queue->observer->changes();
}

void queue_pause(Context *context) {
    TaskQueue *queue = context->queue;
    queue->waiters++;
    while (queue->kernel_running)
        pthread_cond_wait(&queue->changed, &process.lock);
    queue->waiters--;
}

void queue_finish(Context *context) {
    context->queue->exiting = true;
    if (!context->queue->running_callbacks) /* one may be waiting for the thread that is leaving */
        queue_run_all(context);
}

void queue_start(Context *context, const QueueObserver *observer) {
    context->queue = allocate(1, sizeof(TaskQueue));
    *context->queue = (TaskQueue){.observer = observer,
                                  .random.state = scramble(process.options.seed),
                                  .changed = PTHREAD_COND_INITIALIZER,
                                  .summons = PTHREAD_COND_INITIALIZER};
}

void queue_end(Context *context) {
    TaskQueue *queue = context->queue;
    queue->closing = true;
    pthread_cond_signal(&queue->summons);
    while (queue->has_background)
        pthread_cond_wait(&queue->changed, &process.lock);
    free(queue->issued.items);
    free(queue->finished.items);
    free(queue->host.items);
    free(queue->summoned.items);
    free(queue);
}
