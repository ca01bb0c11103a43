/* The clients `$name` around the spec `$spec`.
 *
 *     spin -a FILE && cc -O1 -DNOREDUCE -DVECTORSZ=8192 -o pan pan.c && ./pan -a -m10000000 -N CLAIM
 *
 * A claim watches one group of processes that share resources, and only that group moves.
 */

$rules
#define M $resources
#define QUEUED $queued

/* A run is fair if each actor is offered a step again and again. */
#define PROCESS 1
#define CHANNEL 2
#define ARBITER 3
#define CLOCK 4
#define KIND $actor_kind
#define INDEX $actor_index
#define FIRST_ACTOR $first_actor
#define LAST_ACTOR $last_actor

/* Whether the group uses resource r, and whether process p has a rule for the grant of q. */
#define IS_USED $is_used
#define LISTENS $listens

/* The spec's variables for each resource. Those above are a working copy. */
$stores
/* The processes. Sets of resources have a bit for each. */
byte at[N];
int awaits[N], owns[N];
chan outbox[N] = [$longest] of { short, byte };
chan inbox[N] = [$longest] of { short, byte };
chan replies = [64] of { byte, short };

/* What the claims read: the watched process and resource are p and q. */
byte p, q, turn;
bool fair, mishap, asked, advanced, wanted, served;

/* More scratch. */
byte actor, who, about, r;
short news;
bool accepted, sends;

inline observe(process, event) { accepted = true }
inline reply(process, event) { replies ! process, event }

inline load() {
$load}

inline store() {
$store}

inline ask(resource) {
  if
  :: ((owns[who] >> resource) & 1) == 0 ->
    awaits[who] = awaits[who] | (1 << resource); asked = true; wanted = wanted || who == p && resource == q
  :: else
  fi;
  outbox[who] ! REQUEST, resource
}

inline give_back(resource) {
  awaits[who] = awaits[who] & ~(1 << resource); owns[who] = owns[who] & ~(1 << resource);
  outbox[who] ! FREE, resource
}

inline hear() {
  awaits[who] = (news == GRANT || news == DENY -> awaits[who] & ~(1 << about) : awaits[who]);
  owns[who] = (news == GRANT -> owns[who] | (1 << about) : (news == REVOKE -> owns[who] & ~(1 << about) : owns[who]));
  served = served || news == GRANT && who == p && about == q
}

/* Process `who` reacts to `news` about a resource, or takes a step of its own. */
inline react() {
  if
$reactions  :: else -> mishap = mishap || news != INTERNAL
  fi
}

/* The arbiter answers `input` on resource r, and its replies are delivered. */
inline arbitrate() {
  d_step { load(); accepted = false; happened = (input == TICK) };
  find_rule(input, sender);
  do
  :: if
$fire       :: else
     fi;
     rule = 0;
     if
     :: input == REQUEST && happened && !accepted -> replies ! sender, DENY; accepted = true
     :: else
     fi;
     if
     :: !QUEUED && happened -> find_rule(INTERNAL, NOBODY)
     :: else
     fi;
     if
     :: rule == 0 -> break
     :: else
     fi
  od;
  skip;
  d_step { mishap = mishap || !happened && input != INTERNAL; store(); about = r };
  do
  :: nempty(replies) -> replies ? who, news;
    if
    :: QUEUED -> inbox[who] ! news, about
    :: !QUEUED && outbox[who] ?? [FREE, eval(about)]
    :: else -> react()
    fi
  :: empty(replies) -> break
  od
}

active proctype system() {
  atomic {
    set_priorities();
    if
$watches    fi;
    turn = FIRST_ACTOR; ready = true
  };
  do
  :: atomic {
    any_below(actor, LAST_ACTOR + 1 - FIRST_ACTOR);
    d_step {
      actor = actor + FIRST_ACTOR;
      fair = (actor == turn && turn == LAST_ACTOR);
      turn = (fair -> FIRST_ACTOR : turn + (actor == turn));
      wanted = p != NOBODY && ((awaits[p] >> q) & 1) != 0 && LISTENS;
      asked = false; advanced = false; served = false;
      who = INDEX; sender = INDEX; news = 0;
      if
      :: KIND == PROCESS && len(inbox[who]) > 0 -> inbox[who] ? news, about
      :: KIND == PROCESS && len(inbox[who]) == 0 && len(outbox[who]) == 0 -> news = INTERNAL
      :: else
      fi
    };
    if
    :: news != 0 -> react()
    :: else
    fi;
    skip;
    d_step {
      sends = (KIND == CHANNEL || KIND == PROCESS && !QUEUED);
      if
      :: sends && len(outbox[sender]) > 0 -> outbox[sender] ? input, r
      :: KIND == ARBITER -> input = INTERNAL; r = INDEX
      :: KIND == CLOCK -> input = TICK; r = 0
      :: else
      fi
    };
    /* A tick goes to each resource in turn. */
    do
    :: input != 0 && r < M ->
      if
      :: IS_USED -> arbitrate()
      :: else
      fi;
      r = (input == TICK -> r + 1 : M)
    :: else -> break
    od;
    skip;
    d_step { clear_rule(); actor = 0; who = 0; about = 0; r = 0; news = 0; accepted = false; sends = false }
  }
  od
}
$claims
