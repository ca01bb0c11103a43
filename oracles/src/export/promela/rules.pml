#define N $processes
#define NOBODY 255
#define REGISTERS $registers
#define LISTS $lists
#define ARITY $arity

#define INTERNAL 1
#define REQUEST 256
#define FREE 512
#define GRANT 1024
#define DENY 2048
#define RESCIND 4096
#define REVOKE 8192
#define TICK 16384

#define each(i, count) for (i : 0 .. (count - 1))

/* The state of the spec. A list has the place of each process, from 1; in a set all have place 1. */
byte rank[N];
byte control;
byte reg[REGISTERS];
byte size[LISTS], place[LISTS * N];
#define PLACE(list, process) place[(list) * N + (process)]
$variables
/* A run watches one claim, which it chooses in its first step. */
short watched;
bool ready;
#define WATCHES(claim) (!ready || watched == claim)

/* Scratch, which is cleared after each step. */
short input, rule;
byte sender, role, m, k, v[8];
bool eligible[N], happened;
int best, value[32];

inline set_priorities() {
$priorities}

inline clear_rule() {
  each(m, N) { eligible[m] = false };
  each(m, 8) { v[m] = 0 };
  each(m, 32) { value[m] = 0 };
  input = 0; rule = 0; best = 0; sender = 0; role = 0; k = 0; m = 0; happened = false
}

inline any_below(variable, count) {
  variable = 0;
  do
  :: variable < count - 1 -> variable++
  :: break
  od;
  skip
}

/* The member of a list with the least key, which is an expression in m. */
inline pick(variable, list, key) {
  variable = NOBODY;
  each(m, N) {
    if
    :: PLACE(list, m) > 0 && (variable == NOBODY || (key) < best) -> variable = m; best = (key)
    :: else
    fi
  }
}

inline add(process, list, where) {
  if
  :: PLACE(list, process) == 0 -> size[list]++; PLACE(list, process) = where
  :: else
  fi
}

inline remove(process, list) {
  if
  :: PLACE(list, process) > 0 ->
    each(m, N) { PLACE(list, m) = PLACE(list, m) - (PLACE(list, m) > PLACE(list, process) -> 1 : 0) };
    size[list]--; PLACE(list, process) = 0
  :: else
  fi
}

inline load_registers() {
  each(m, REGISTERS) { v[m] = reg[m] }
}

/* Sets `rule` to the first that matches, counting from 1, or to 0. */
inline find_rule(kind, who) {
  d_step {
    rule = 0; role = 0; load_registers();
    do
    :: role < ARITY && reg[role] != who -> role++
    :: else -> break
    od;
    v[role] = who
  };
$find_rule}

/* Sets k to any eligible process. */
inline choose_eligible() {
  k = NOBODY;
  each(m, N) {
    if
    :: eligible[m] -> k = m
    :: !eligible[m] || k != NOBODY
    fi
  }
}
