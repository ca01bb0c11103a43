/* One resource of the spec `$name`, among clients that send anything that it allows.
 *
 *     spin -a FILE && cc -O1 -DNOREDUCE -o pan pan.c && ./pan -a -m1000000 -N CLAIM
 *
 * Check the claims `rules` and `quiescence` first: the others assume the second.
 */

$rules
#define ROLES (REGISTERS + 1)

/* Whether the rule that was found can take its input. */
#define MAY_TAKE $may_take

/* The atoms of the watched formula, how far it looks ahead, and room for the largest. */
#define ATOMS $atoms
#define AHEAD $ahead
#define WINDOW $window

/* The facts about a process: its state, its state before this position, and the events above. */
#define HOLDS 1
#define PENDING 2
#define RESCINDED 4
#define IDLE 8
#define PHASE 15
#define WAS(phase) ((phase) << 4)
#define REST 2

/* What a fair run owes again and again. */
#define A_HOLD_ENDS 1
#define THE_ARBITER_WORKS 2
#define A_POSITION_PASSES 4
#define REQUESTS_STOP 8

/* What the claims read. One run watches one formula, for one choice of p and q. Spin has no X,
 * so a formula is read as many positions late as it looks ahead, from a window of its atoms. */
byte p, q, age;
bool atom[WINDOW];
bool start, fair, worked, broken;
bool synchronous, draining, resting, late;
byte owed = 15;
short facts[N];
short late_letter;

/* More scratch. */
short letter, anyone, another, last_reply, paid, sent[ROLES];
byte holder, from, cast[ROLES];
bool heard, split;

#define IN_CORE (watched >= $first_claim)
#define DRAINS ($drain && watched != 0 && !IN_CORE)
#define IS_CALL (input == REQUEST || input == FREE)

inline check_invariants() {
$invariants}

inline observe(process, event) {
  k = facts[process] & PHASE;
  if
  :: event == REQUEST && k == IDLE -> k = PENDING
  :: event == FREE && (k & HOLDS) != 0 -> k = IDLE; paid = paid | A_HOLD_ENDS
  :: event == FREE && k == PENDING && $withdrawal -> k = IDLE
  :: event == GRANT && (k & HOLDS) == 0 -> k = HOLDS
  :: event == DENY && (k & HOLDS) == 0 -> k = IDLE
  :: event == RESCIND && (k & HOLDS) != 0 -> k = HOLDS | RESCINDED
  :: event == REVOKE && (k & HOLDS) != 0 -> k = IDLE; paid = paid | A_HOLD_ENDS
  :: else
  fi;
  facts[process] = (facts[process] & ~PHASE) | event | k;
  m = 0;
  do
  :: m < REGISTERS && cast[m] != process -> m++
  :: else -> break
  od;
  sent[m] = sent[m] | event;
  heard = true
}

/* Ends a position: `letter` gets a bit for each atom of the watched formula. */
inline spell() {
  anyone = (input == TICK && !split -> TICK : 0); another = 0; letter = 0;
  each(m, N) { anyone = anyone | facts[m]; another = another | (m == p -> 0 : facts[m]) };
$spell  each(m, N) { k = (IN_CORE || watched == 0 -> IDLE : facts[m] & PHASE); facts[m] = k | WAS(k) }
}

/* A revoke that follows a grant begins a second position, whose letter waits its turn. */
inline reply(process, event) {
  if
  :: event == REVOKE && last_reply == GRANT && !split && !IN_CORE ->
    spell(); late_letter = letter; split = true
  :: else
  fi;
  observe(process, event); last_reply = event
}

inline publish() {
  each(m, WINDOW) {
    atom[m] = (m < AHEAD * ATOMS -> atom[m + ATOMS] : m < (AHEAD + 1) * ATOMS && ((letter >> (m - AHEAD * ATOMS)) & 1))
  };
  age = (age > AHEAD + 1 -> age : age + 1);
  start = (age == AHEAD + 1)
}

inline clear_scratch() {
  each(m, N) { rank[m] = (IN_CORE -> 0 : rank[m]) };
  each(m, ROLES) { sent[m] = 0; cast[m] = 0 };
  letter = 0; anyone = 0; another = 0; last_reply = 0; paid = 0;
  holder = 0; from = 0; heard = false; split = false;
  clear_rule()
}

active proctype arbiter() {
  atomic {
    set_priorities();
    each(m, N) { facts[m] = IDLE | WAS(IDLE) };
    if
    :: watched = 0
$instances    fi;
    if
    :: synchronous = false
    :: watched != 0 && !IN_CORE && $has_internal -> synchronous = true
    fi;
    d_step {
      check_invariants();
      if
      :: IN_CORE -> each(m, ROLES) { cast[m] = NOBODY }; spell(); publish()
      :: else
      fi;
      clear_scratch(); ready = true
    }
  };
  do
  :: d_step { late -> letter = late_letter; publish(); late = false; late_letter = 0; clear_scratch() }
  :: atomic {
    !late ->
    if
    :: DRAINS -> draining = true
    :: skip
    fi;
    if
    :: !resting && !draining -> input = REQUEST; any_below(sender, N)
    :: !resting -> input = FREE; any_below(sender, N)
    :: !resting && $has_ticks -> input = TICK
    :: !resting && $has_internal -> input = INTERNAL
    :: watched != 0 && !IN_CORE -> input = REST; resting = true
    fi;

    /* The process in each role. For the core, each has any priority at each step. */
    from = control;
    each(k, ROLES) {
      cast[k] = (k < ARITY -> reg[k] : (k == ARITY && IS_CALL -> sender : NOBODY));
      each(m, ARITY) { cast[k] = (k == ARITY && reg[m] == sender -> NOBODY : cast[k]) };
      if
      :: IN_CORE && cast[k] != NOBODY -> any_below(rank[cast[k]], $levels)
      :: else
      fi
    };

    /* What cannot happen is not owed. */
    paid = A_HOLD_ENDS;
    each(holder, N) {
      if
      :: $holders_free && (facts[holder] & HOLDS) != 0 -> find_rule(FREE, holder); paid = (MAY_TAKE -> 0 : paid)
      :: else
      fi
    };
    find_rule(INTERNAL, NOBODY);
    paid = paid | (rule == 0 || input == INTERNAL -> THE_ARBITER_WORKS : 0);

    find_rule(input, sender);
    broken = broken || rule == 0 && IS_CALL;
    worked = (input == INTERNAL && rule != 0);
    happened = (input == TICK);
    heard = (input == TICK || input == REST);
    do
    :: if
$fire       :: else
       fi;
       d_step { check_invariants(); rule = 0 };
       if
       :: synchronous && happened -> find_rule(INTERNAL, NOBODY)
       :: else
       fi;
       if
       :: rule == 0 -> break
       :: else
       fi
    od;

    skip;
    d_step {
      if
      :: heard || happened && IN_CORE ->
        spell();
        if
        :: split -> best = letter; letter = late_letter; late_letter = best; late = true
        :: else
        fi;
        publish(); paid = paid | A_POSITION_PASSES
      :: else
      fi;
      paid = paid | (draining || !DRAINS -> REQUESTS_STOP : 0);
      owed = owed & ~paid; fair = (owed == 0); owed = (fair -> 15 : owed);
      clear_scratch()
    }
  }
  od
}

/* No input lacks a rule, and no invariant is broken. */
ltl rules { ([] WATCHES(0)) -> [] !broken }

/* Internal steps end. */
ltl quiescence { ([] WATCHES(0)) -> [] <> !worked }
$claims
