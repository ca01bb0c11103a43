//! The core and the wrapper: situations over roles, and the registers that give them numbers.
//!
//! A node is a situation with its processes replaced by slots. An edge is a step between two
//! nodes that was judged once and found clean. Taking it again is a table look-up.

use super::Tally;
use super::situation::{Observed, Setting, Situation};
use crate::ltl::Standing;
use crate::spec::Stimulus;
use crate::{Probe, Process, Reply, ReplyKind, Status};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The registers of one resource. The last is for a sender that is no member.
pub const SLOTS: usize = 12;
/// With more classes of process than this, situations recur too rarely to be worth keeping.
const MAX_CLASSES: usize = 16;
/// Bounds the table at about 10 MB.
pub(super) const MAX_EDGES: usize = 1 << 18;
/// Situations of one size that have more variety than this recur too rarely to repay their nodes.
const MAX_NODES_OF_A_SIZE: u16 = 600;
/// Bounds the search among the answers seen for one stimulus.
const MAX_ALTERNATIVES: usize = 16;

/// The node of a resource whose situation is kept whole. None of its edges is ever known.
pub(super) const LOOSE: u32 = 0;
/// In place of a rule: not looked up yet.
pub(super) const UNKNOWN: u16 = u16::MAX;
/// In place of a rule: must not be sent.
pub(super) const FORBIDDEN: u16 = u16::MAX - 1;

/// The wrapper of one resource, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Wrapper {
    /// The members, and room to shift a whole window of them without a branch.
    pub registers: [Process; 2 * SLOTS + 1],
    /// The index of the node's first edge.
    pub node: u32,
    pub members: u16,
    pub last_rule: u16,
}

impl Wrapper {
    pub fn members(&self) -> &[Process] {
        &self.registers[..self.members.into()]
    }

    /// The slot of a member, or the first free slot, which then holds the process.
    #[inline(always)]
    pub fn seat(&mut self, process: Process) -> usize {
        // Four registers at a time, with no branch that depends on the process.
        const ONES: u64 = 0x0001_0001_0001_0001;
        let members = self.members as usize;
        let (mut at, mut slot) = (0, members);
        loop {
            let r = &self.registers;
            let word =
                r[at] as u64 | (r[at + 1] as u64) << 16 | (r[at + 2] as u64) << 32 | (r[at + 3] as u64) << 48;
            let differs = word ^ (process as u64 * ONES);
            let equal = differs.wrapping_sub(ONES) & !differs & (ONES << 15);
            let found = at
                + (equal | (equal == 0) as u64).trailing_zeros() as usize / 16
                + (equal == 0) as usize * SLOTS;
            slot = std::hint::select_unpredictable(found < slot, found, slot);
            at += 4;
            if at >= members {
                break;
            }
        }
        self.registers[members] = process;
        slot
    }

    #[inline(always)]
    fn remove(&mut self, slot: usize) {
        if let Some(&window) = self.registers[slot + 1..].first_chunk::<SLOTS>()
            && let Some(place) = self.registers[slot..].first_chunk_mut()
        {
            *place = window;
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub hits: u64,
    pub premises: u64,
    next: u32,
    /// The edge for another answer to the same stimulus, or 0.
    pub alternative: u32,
    status: i32,
    pub rule: u16,
    /// The slots that leave from in front of one that stays.
    leaving: u16,
    members: u8,
    replies: u8,
    kinds: [u8; 2],
    slots: [u8; 2],
}

impl Edge {
    const UNTRIED: Self = Self {
        hits: 0,
        premises: 0,
        next: LOOSE,
        alternative: 0,
        status: 0,
        rule: UNKNOWN,
        leaving: 0,
        members: 0,
        replies: u8::MAX,
        kinds: [0; 2],
        slots: [0; 2],
    };

    /// Whether this is the answer that the edge was made from.
    #[inline(always)]
    pub fn matches(&self, wrapper: &Wrapper, resource: usize, status: Status, replies: &[Reply]) -> bool {
        const NOTHING: &Reply = &Reply { kind: ReplyKind(0), process: 0, resource: 0 };
        let is = |reply: &Reply, index: usize| {
            (reply.kind.0 == self.kinds[index] as u32)
                & (reply.process == wrapper.registers[self.slots[index] as usize] as i32)
                & (reply.resource == resource as i32)
        };
        let count = replies.len();
        let first = if count > 0 { &replies[0] } else { NOTHING };
        (status.0 == self.status)
            & (count == self.replies as usize)
            & (self.next != LOOSE)
            & ((count == 0) | is(first, 0))
            && (count < 2 || is(&replies[1], 1))
    }

    /// Appends the replies that the edge was made from, if it was made from this status.
    #[inline(always)]
    pub fn foretell(
        &self,
        wrapper: &Wrapper,
        status: Status,
        replies: &mut Vec<(ReplyKind, Process)>,
    ) -> bool {
        let known = self.next != LOOSE && status.0 == self.status;
        let mut index = 0;
        while known && index < self.replies as usize {
            replies
                .push((ReplyKind(self.kinds[index] as u32), wrapper.registers[self.slots[index] as usize]));
            index += 1;
        }
        known
    }

    /// Whether it leads to another situation.
    #[inline(always)]
    pub fn changes(&self, wrapper: &Wrapper) -> bool {
        (self.next != wrapper.node) | (self.leaving != 0)
    }

    #[inline(always)]
    pub fn take(&mut self, wrapper: &mut Wrapper) {
        self.hits += 1;
        (wrapper.node, wrapper.members) = (self.next, self.members as u16);
        let mut leaving = self.leaving;
        while leaving != 0 {
            let slot = leaving.ilog2();
            wrapper.remove(slot as usize);
            leaving ^= 1 << slot;
        }
    }
}

#[derive(Default)]
pub(super) struct Node {
    /// The class of each member, then the packed situation.
    key: Rc<[u16]>,
    /// The slot that each probe must name, or `SLOTS` for nobody, if it is compared.
    pub probes: [Option<u8>; 2],
    pub standings: Box<[Standing]>,
    /// No obligation is open. Worked out only for the few members that a drain leaves.
    pub at_rest: bool,
}

pub(super) struct Memo {
    pub edges: Vec<Edge>,
    nodes: Vec<Node>,
    by_key: FxHashMap<Rc<[u16]>, u32>,
    /// For each process, a number that it shares with those that neither spec nor properties
    /// can tell from it.
    pub classes: Box<[u8]>,
    /// Edges of a node: tick, internal step, then request and free by each slot and each class.
    width: usize,
    capacity: usize,
    /// The nodes with each number of members.
    census: [u16; SLOTS],
    /// A situation with this many members or more gets no node.
    crowd: usize,
    spares: std::ops::Range<usize>,
    key: Vec<u16>,
}

impl Memo {
    pub fn new(setting: &Setting) -> Self {
        let (classes, count) = classes(setting);
        let width = 2 + 2 * (SLOTS + count.min(MAX_CLASSES));
        Self {
            edges: vec![Edge::UNTRIED; width],
            nodes: Vec::new(),
            by_key: FxHashMap::default(),
            classes,
            width,
            capacity: if count <= MAX_CLASSES { MAX_EDGES } else { 0 },
            census: [0; SLOTS],
            crowd: SLOTS,
            spares: 0..0,
            key: Vec::new(),
        }
    }

    /// Turns to a topology that has as many processes in each class.
    pub fn classify(&mut self, setting: &Setting) {
        self.classes = classes(setting).0;
    }

    /// Adds the premises of every step that was taken along an edge.
    pub fn count_premises(&self, tally: &mut Tally) {
        self.edges.iter().for_each(|edge| tally.count_premises(edge.premises, edge.hits));
    }

    /// The edge for a request (0) or a free (1). The sender is left in the registers.
    #[inline(always)]
    pub fn edge_of_input(&self, wrapper: &mut Wrapper, kind: usize, process: Process) -> usize {
        let slot = wrapper.seat(process);
        let stranger = SLOTS + self.classes[process as usize] as usize;
        let role = std::hint::select_unpredictable(slot < wrapper.members as usize, slot, stranger);
        wrapper.node as usize + 2 + 2 * role + kind
    }

    #[inline(always)]
    pub fn edge_of(&self, wrapper: &mut Wrapper, stimulus: Stimulus) -> usize {
        match stimulus {
            Stimulus::Request(process) => self.edge_of_input(wrapper, 0, process),
            Stimulus::Free(process) => self.edge_of_input(wrapper, 1, process),
            Stimulus::Tick => wrapper.node as usize,
            Stimulus::Internal => wrapper.node as usize + 1,
        }
    }

    #[inline(always)]
    pub fn node(&self, wrapper: &Wrapper) -> Option<&Node> {
        (wrapper.node != LOOSE).then(|| &self.nodes[(wrapper.node / self.width as u32 - 1) as usize])
    }

    pub fn unpack(&self, setting: &Setting, wrapper: &Wrapper, situation: &mut Situation) {
        if let Some(node) = self.node(wrapper) {
            situation.unpack(setting, &node.key[1 + wrapper.members().len()..], wrapper.members());
        }
    }

    /// Points the wrapper at the node for this situation, or at `LOOSE` if it gets none.
    pub fn pack(&mut self, setting: &Setting, situation: &Situation, wrapper: &mut Wrapper) {
        let members = situation.monitors.members();
        // Packing costs several steps, so a situation does not go in and out at the border.
        let margin = if wrapper.node == LOOSE { 2 } else { 0 };
        let fits = members.len() < self.crowd.saturating_sub(margin).max(2);
        wrapper.node = fits.then(|| self.intern(setting, situation)).flatten().unwrap_or(LOOSE);
        let members = if wrapper.node == LOOSE { &[] } else { members };
        wrapper.members = members.len() as u16;
        wrapper.registers[..members.len()].copy_from_slice(members);
    }

    fn intern(&mut self, setting: &Setting, situation: &Situation) -> Option<u32> {
        let members = situation.monitors.members();
        if self.capacity == 0 {
            return None;
        }
        self.key.clear();
        self.key.push(members.len() as u16);
        self.key.extend(members.iter().map(|&member| u16::from(self.classes[usize::from(member)])));
        situation.pack(setting, &mut self.key)?;
        if let found @ Some(_) = self.by_key.get(&self.key[..]) {
            return found.copied();
        }
        if self.edges.len() >= self.capacity || self.census[members.len()] == MAX_NODES_OF_A_SIZE {
            self.crowd = self.crowd.min(members.len());
            return None;
        }
        self.census[members.len()] += 1;
        let (node, key) = (self.edges.len() as u32, Rc::<[u16]>::from(&self.key[..]));
        let slot = |process| members.iter().position(|&member| member == process);
        self.nodes.push(Node {
            key: key.clone(),
            probes: Probe::ALL.map(|probe| {
                situation.probe(setting, probe).map(|answer| answer.and_then(slot).unwrap_or(SLOTS) as u8)
            }),
            standings: situation.standings().collect(),
            at_rest: members.len() < 2 && situation.monitors.open(setting.rules()).is_empty(),
        });
        self.by_key.insert(key, node);
        self.edges.resize(self.edges.len() + self.width, Edge::UNTRIED);
        Some(node)
    }

    /// Keeps a clean step as an edge, if slots can say all that happened in it.
    pub fn learn(
        &mut self,
        at: usize,
        before: &Wrapper,
        after: &Wrapper,
        observed: Observed,
        premises: u64,
    ) -> Option<()> {
        let mut seated = before.members().to_vec();
        if let Stimulus::Request(sender) | Stimulus::Free(sender) = observed.stimulus
            && !seated.contains(&sender)
        {
            seated.push(sender);
        }
        let staying = seated.iter().filter(|process| after.members().contains(process));
        if after.node == LOOSE || observed.replies.len() > 2 || !staying.eq(after.members()) {
            return None;
        }
        let stays = |slot: &usize| after.members().contains(&seated[*slot]);
        let last_staying = (0..seated.len()).rfind(stays).unwrap_or(0);
        let mut edge = Edge {
            premises,
            next: after.node,
            status: observed.status.0,
            rule: self.edges[at].rule,
            leaving: (0..last_staying).filter(|slot| !stays(slot)).map(|slot| 1 << slot).sum(),
            members: after.members as u8,
            replies: observed.replies.len() as u8,
            ..Edge::UNTRIED
        };
        for (index, &(kind, process)) in observed.replies.iter().enumerate() {
            edge.kinds[index] = kind.0 as u8;
            edge.slots[index] = seated.iter().position(|&member| member == process)? as u8;
        }
        if self.edges[at].next == LOOSE {
            self.edges[at] = edge;
        } else if self.alternatives(at).count() < MAX_ALTERNATIVES {
            // Nodes start at multiples of the width, so extra edges come a row at a time.
            let spare = self.spare()?;
            edge.alternative = std::mem::replace(&mut self.edges[at].alternative, spare as u32);
            self.edges[spare] = edge;
        }
        Some(())
    }

    /// The edge, and those for other answers to its stimulus.
    pub fn alternatives(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| {
            Some(self.edges[at].alternative as usize).filter(|&next| next != 0)
        })
    }

    fn spare(&mut self) -> Option<usize> {
        if self.spares.is_empty() && self.edges.len() < self.capacity {
            self.spares = self.edges.len()..self.edges.len() + self.width;
            self.edges.resize(self.spares.end, Edge::UNTRIED);
            self.nodes.push(Node::default());
        }
        self.spares.next()
    }
}

/// The class of each process, and how many classes there are.
fn classes(Setting { spec, topology, .. }: &Setting) -> (Box<[u8]>, usize) {
    let classes = spec.symmetry().classes(topology);
    let count = classes.iter().max().map_or(0, |last| last + 1);
    (classes.into_iter().map(|class| (class % MAX_CLASSES) as u8).collect(), count)
}
