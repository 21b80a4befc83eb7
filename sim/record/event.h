/*
 * What a process tells the record as it runs. An event is a head and a body, a JSON value as wire.h
 * spells it unless it says otherwise. In a body, a "host_address" names the call site of an earlier
 * event.
 */
#ifndef SIM_RECORD_EVENT_H
#define SIM_RECORD_EVENT_H

#include <stdint.h>

typedef enum RecordEventKind {
    /*                         subject              amount    body */
    EVENT_JOIN,        /*    its next launch                                                    */
    EVENT_CALL_SITE,   /*    its address                    [[file, offset]...], innermost first */
    EVENT_FINDING,     /*    a new ticket                   as finding_draft() gives it         */
    EVENT_SUSPICION,   /*    the same, for one that counts only once the process has ended      */
    EVENT_REPEAT,      /*    a ticket             how often                                     */
    EVENT_WITHDRAW,    /*    a ticket                                                           */
    EVENT_LAUNCH_SITE, /*                                   {kernel, grid, block, host_address} */
    EVENT_LAUNCH,      /*    a launch site, counting from 0                                     */
    EVENT_LAUNCH_FIELDS, /*    a launch             a slot    the fields; if none, the slot's last
                          */
    EVENT_SET,           /*                                   [field, value]                      */
    EVENT_APPEND,        /*                                   [field, value]                      */
    EVENT_FAILURE,       /*    a call site or 0               plain text: why it cannot go on     */

    /* The process waits for the answer to these. */
    EVENT_ASK_LAUNCH,   /* the fields of the launch that is the subject */
    EVENT_ASK_FINDINGS, /* the findings of this process so far */
    EVENT_LEAVE, /* it is ending: how many of its findings are errors; 0 if the subject marks a fork
                  */
    EVENT_KINDS
} RecordEventKind;

/* A loop's launches mostly have the counters of a recent one, which both sides keep. */
enum { RECENT_FIELDS = 8 };

typedef struct RecordEvent {
    uint32_t kind;
    uint32_t body_bytes;
    uint64_t subject, amount;
} RecordEvent;

#endif
