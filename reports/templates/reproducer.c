/* {about}
 *
 * Save this as repro.c, then: cc -o repro repro.c {link} && ./repro
 * {status} */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {{ uint32_t processes, resources; const uint32_t *priorities; }} arbcheck_topology;
typedef struct arbcheck_sink {{ void (*emit)(struct arbcheck_sink *, uint32_t, int32_t, int32_t); }} arbcheck_sink;
void *arbcheck_create(const arbcheck_topology *);
void arbcheck_destroy(void *);
int32_t arbcheck_request(void *, int32_t, int32_t, arbcheck_sink *);
int32_t arbcheck_free(void *, int32_t, int32_t, arbcheck_sink *);
int32_t arbcheck_tick(void *, arbcheck_sink *);
int32_t arbcheck_poll(void *, arbcheck_sink *);

static char replies[4096];
static int32_t status;
static int finished;

static void refuse_early_exit(void) {{
    if (!finished) puts(" the library exits"), fflush(stdout), _Exit(1);
}}

static void emit(arbcheck_sink *self, uint32_t kind, int32_t process, int32_t resource) {{
    static const char *const words[] = {{"unknown", "grant", "deny", "rescind", "revoke"}};
    size_t used = strlen(replies);
    (void)self;
    snprintf(replies + used, sizeof replies - used, " %s %d %d;", words[kind > 4 ? 0 : kind], (int)process, (int)resource);
}}

#define SEND(input, call) \
    (printf("%s ->", input), fflush(stdout), replies[0] = 0, status = call, printf("%s returns %d\n", replies, (int)status))

int main(void) {{
    static const uint32_t priorities[] = {{{priorities}}};
    const arbcheck_topology topology = {{{processes}, {resources}, priorities}};
    arbcheck_sink sink = {{emit}};
    atexit(refuse_early_exit);
    void *arbiter = arbcheck_create(&topology);
    if (!arbiter) return finished = 1, puts("the topology is declined"), 2;

    {body}

    fflush(stdout);
    arbcheck_destroy(arbiter);
    finished = 1;
    return {verdict};
}}
