/* What a record holds while it is being built. For the files of this folder only. */
#ifndef SIM_RECORD_STATE_H
#define SIM_RECORD_STATE_H

#include "sim/exports/export.h"
#include "sim/record/host_lines.h"
#include "sim/record/kernels.h"
#include "sim/record/limits.h"
#include "sim/record/policy.h"
#include "sim/record/record.h"

struct Participant {
    json_t *call_sites;            /* its address -> its number in the record's HostLines */
    json_t *findings, *suspicions; /* ticket -> draft */
    VECTOR(struct LaunchSite *) launch_sites;
    size_t first_launch;     /* a forked process counts on from its parent's */
    VECTOR(size_t) launches; /* their numbers in the record */
    json_t *recent_fields[RECENT_FIELDS];
    bool has_left;
};

struct Record {
    char *directory; /* where the run began */
    bool profile, quotes_context;
    Policy policy;
    Limits limits;
    Export export; /* to compare with, if it has a path */

    VECTOR(Participant *) participants;
    json_t *fields, *listed;
    json_t *own_findings; /* drafts that come from no process */
    Launches launches;
    Kernels kernels;
    HostLines *host_lines;
};

void participant_free(Participant *participant);

/* Appends the drafts of its findings to a list. */
void participant_drafts(const Participant *participant, bool has_ended, json_t *drafts);

#endif
