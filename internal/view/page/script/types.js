// The data that the Go code gives the page. Package timeline explains each field.
// Parts refer to each other by index, and times are in nanoseconds.

/**
 * @template T
 * @typedef {{from: number, value: T}[]} Track A value that changes from moment to moment.
 */

/**
 * @typedef {{
 *   name: string, verdict: string, digest: string, opaque: boolean, inferred: boolean,
 *   lanes?: Lane[], steps: Step[], moments: Moment[], messages?: Message[], history: History, failure?: Failure,
 *   network?: Track<Network>, shards?: Track<Strip>, faults?: Track<string[] | null>, goals?: Goal[], design?: string[], code?: Code,
 * }} Timeline
 *
 * @typedef {{
 *   name: string, server: boolean, group?: string, first: number,
 *   standing?: Track<Standing>, log?: Track<Partial<Log>>, outlook?: Track<{at: number, timer?: number}>,
 *   members?: Track<Members>, progress?: Track<{next: number, match: number} | null>, news?: Track<string>,
 *   saved?: Track<{text: string, stale: boolean}>, facts?: Track<string[] | null>, fields?: Record<string, Track<string>>,
 * }} Lane
 * @typedef {{role: string, term: number, votedFor?: string, frozen?: boolean}} Standing
 * @typedef {{voters?: number[], outgoing?: number[], learners?: number[]}} Members
 * @typedef {{entries: Entry[], commit: number, snapshot: number, members?: string}} Log
 * @typedef {{index: number, term: number, command?: string}} Entry
 * @typedef {{text: string, sides?: string, cuts?: [number, number][], isolated?: number[]}} Network
 * @typedef {{config: number, seen: boolean, cells: {text: string, state: string, group?: string, meaning?: string}[] | null}} Strip
 *
 * @typedef {{
 *   text: string, line: number, kind?: LineKind, prose: string, continues: boolean, whatIf?: boolean,
 *   first: number, last: number, until: number, lines?: Line[], questions?: Expectation[],
 * }} Step
 * @typedef {{text: string, kind?: LineKind, claim?: string, number: number, first: number, expected?: Expectation}} Line
 * @typedef {"version" | "setting" | "goal" | "expect" | "wait"} LineKind
 * @typedef {{held: boolean, question: string, answer: string, choices?: string[], form?: string}} Expectation
 * @typedef {{text: string, met: boolean, obstacle?: string}} Goal
 *
 * @typedef {"election" | "fault" | "apply" | "violation"} Mark
 * @typedef {{
 *   at: number, kind: string, lane: number, message: number, index?: number,
 *   text: string, tag?: string, level: number, mark?: Mark, seq?: number,
 * }} Moment
 * @typedef {{
 *   id: number, label: string, gist?: string, fields: string, from: number, to: number, request: number,
 *   sent: number, ended: number, held?: number, lost?: string, late?: boolean, copy?: boolean, routine?: boolean,
 * }} Message
 * @typedef {{level: number, lane: number, prints: boolean}} Filter
 *
 * @typedef {{files: {name: string, lines: string[]}[], statements: Statement[], work: {at: number, lane: number, statements: number[]}[]}} Code
 * @typedef {{file: number, line: number, function: string}} Statement
 *
 * @typedef {{verdict: string, summary: string, reason?: string, rejected: boolean, knownAt: number, operations?: Operation[]}} History
 * @typedef {{
 *   lane: number, text: string, request: string, kind: string, key: string,
 *   call: number, return: number, order: number, inCounterexample?: boolean, culprit?: boolean,
 * }} Operation
 *
 * @typedef {{
 *   verdict: string, summary: string, more: string, expected: boolean, moment: number, blamed?: number[], clues?: Clue[],
 *   ofHistory: boolean, stop?: {line: number, why: string}, story: boolean, finding?: Finding, opening: Opening,
 * }} Failure
 * @typedef {{moment: number, text: string}} Clue
 * @typedef {{moment: number, since: number, lane: number, message: number, caused: boolean}} Opening
 * @typedef {{
 *   headline: string, moment: number, sure: boolean, actingOn: string, before: string, after: string, forbids: string,
 *   where?: {file: string, line: number, function: string, source?: string}[], notes?: string[],
 * }} Finding
 */

/**
 * Package page gives this to a page that can play its script differently.
 * @typedef {{script: string, empty: boolean, engine: boolean, missing?: string, switches: {line: string, about: string}[], own?: Own}} Playground
 * @typedef {{version: string, service: boolean, sums: boolean, faultsOnly: boolean, opened: boolean}} Own
 */

/**
 * Package whatif answers each question with a new run, or with a refusal.
 * @typedef {{script?: string, line?: string, place?: {moment: number, time: number}, wait?: number}} Question
 * @typedef {{script: string, run: Timeline, switched?: boolean, notice?: string}} Played
 * @typedef {{error: string, errorLine?: number}} Refusal
 */

export {};
