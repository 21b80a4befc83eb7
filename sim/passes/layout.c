/*
 * Orders a function's basic blocks so that running the lowest first reconverges lanes: edges point
 * forward, and each loop is contiguous and has one back edge, from its last block.
 */
#include "sim/passes/flow.h"

#include <string.h>

static bool is_plain_jump(const Node *node) {
    return terminator(node)->opcode == OP_JUMP && !node->return_token;
}

static void skip_empty_nodes(Function *function) {
    EACH(node, function->nodes)
        for (unsigned s = 0; s < 2; s++) {
            Node **next = &(*node)->successors[s];
            for (unsigned hops = 0; *next && hops < 64; hops++) {
                if ((*next)->code.count > 1 || !is_plain_jump(*next))
                    break;
                *next = (*next)->successors[0];
            }
        }
}

static void number_nodes(Function *function) {
    for (uint32_t position = 0; position < function->nodes.count; position++)
        function->nodes.items[position]->position = position;
}

/* Drops unreachable nodes. Of a branch's two sides, the one written first stays first. */
static void sort_in_reverse_postorder(Function *function) {
    size_t count = function->nodes.count, depth = 0, placed = count;
    bool *seen = arena_allocate(function->arena, count, sizeof *seen);
    Node **stack = arena_allocate(function->arena, count, sizeof(Node *));
    Node **order = arena_allocate(function->arena, count, sizeof(Node *));
    number_nodes(function);
    stack[depth++] = function->nodes.items[0];
    seen[0] = true;
    while (depth) {
        Node *node = stack[depth - 1], *next = NULL;
        for (unsigned s = 0; s < 2; s++) {
            Node *successor = node->successors[s];
            if (successor && !seen[successor->position] &&
                (!next || successor->position > next->position))
                next = successor;
        }
        if (next) {
            seen[next->position] = true;
            stack[depth++] = next;
        } else {
            order[--placed] = stack[--depth];
        }
    }
    function->nodes.items = order + placed;
    function->nodes.capacity = function->nodes.count = count - placed;
    number_nodes(function);
}

static Nodes *find_predecessors(const Function *function) {
    Nodes *predecessors = arena_allocate(function->arena, function->nodes.count, sizeof(Nodes));
    EACH(node, function->nodes)
        for (unsigned s = 0; s < 2; s++)
            if ((*node)->successors[s])
                ARENA_PUSH(function->arena, predecessors[(*node)->successors[s]->position], *node);
    return predecessors;
}

/* Warps' clocks advance a basic block at a time, so a reading of the clock must begin one. */
static void join_straight_lines(Function *function) {
    const Nodes *predecessors = find_predecessors(function);
    EACH(each, function->nodes) {
        Node *node = *each;
        while (node->code.count && is_plain_jump(node)) {
            Node *next = node->successors[0];
            if (next == node || predecessors[next->position].count > 1 ||
                next->code.items[0].opcode == OP_CLOCK)
                break;
            node->code.count--;
            EACH(instruction, next->code)
                ARENA_PUSH(function->arena, node->code, *instruction);
            memcpy(node->successors, next->successors, sizeof node->successors);
            node->return_token = next->return_token;
            node->callee = next->callee;
            next->code.count = 0;
        }
    }
}

/*
 * Lanes that `continue` must wait for the rest of the iteration, so they need a place to meet. The
 * engine counts laps at jumps and branches, so the back edge must be one.
 */
static void give_loop_one_latch(Function *function, Node *head, const Nodes *predecessors) {
    size_t back_edges = 0;
    EACH(from, *predecessors)
        if ((*from)->position >= head->position) {
            head->latch = *from;
            back_edges++;
        }
    if (back_edges == 0 || (back_edges == 1 && (is_plain_jump(head->latch) ||
                                                terminator(head->latch)->opcode == OP_BRANCH)))
        return;
    Node *latch = node_create(function);
    node_insert(function, latch, 0,
                &(Instruction){.opcode = OP_JUMP, .source = terminator(head->latch)->source});
    EACH(from, *predecessors)
        for (unsigned s = 0; s < 2; s++)
            if ((*from)->position >= head->position && (*from)->successors[s] == head)
                (*from)->successors[s] = latch;
    latch->successors[0] = head;
    head->latch = latch;
}

/* Marks with head->position + 1 the nodes that reach the latch without passing the head. */
static void mark_loop(const Node *head, const Nodes *predecessors, uint32_t *marks, Node **stack) {
    uint32_t mark = head->position + 1;
    size_t depth = 0;
    marks[head->position] = mark;
    if (head->latch != head) {
        marks[head->latch->position] = mark;
        stack[depth++] = head->latch;
    }
    while (depth) {
        const Node *node = stack[--depth];
        EACH(from, predecessors[node->position])
            if (marks[(*from)->position] != mark && (*from)->position > head->position) {
                marks[(*from)->position] = mark;
                stack[depth++] = *from;
            }
    }
}

/* Moves the nodes that lie among a loop's but are no part of it to just after it. */
static void gather_loop(Node **order, size_t count, const Node *head, const uint32_t *marks,
                        Node **outsiders) {
    size_t start = 0, end = count, displaced = 0;
    while (order[start] != head)
        start++;
    while (marks[order[end - 1]->position] != head->position + 1)
        end--;
    for (size_t i = start; i < end; i++)
        if (marks[order[i]->position] == head->position + 1) {
            order[i]->loop_depth++;
            order[i - displaced] = order[i];
        } else {
            outsiders[displaced++] = order[i];
        }
    memcpy(order + end - displaced, outsiders, displaced * sizeof(Node *));
}

static void make_loops_contiguous(Function *function) {
    size_t count = function->nodes.count;
    const Nodes *predecessors = find_predecessors(function);
    uint32_t *marks = arena_allocate(function->arena, count, sizeof *marks);
    Node **scratch = arena_allocate(function->arena, count, sizeof(Node *));
    Node **order = arena_allocate(function->arena, count, sizeof(Node *));
    memcpy(order, function->nodes.items, count * sizeof(Node *));
    EACH(head, function->nodes)
        if ((*head)->latch) {
            mark_loop(*head, predecessors, marks, scratch);
            gather_loop(order, count, *head, marks, scratch);
        }
    function->nodes.items = order;
    number_nodes(function);
}

void lay_out(Function *function) {
    skip_empty_nodes(function);
    sort_in_reverse_postorder(function);
    join_straight_lines(function);
    sort_in_reverse_postorder(function);
    const Nodes *predecessors = find_predecessors(function);
    for (size_t position = 0, count = function->nodes.count; position < count; position++)
        give_loop_one_latch(function, function->nodes.items[position], &predecessors[position]);
    sort_in_reverse_postorder(function);
    make_loops_contiguous(function);
}
