import type { RoundEnd, StopReason } from '../core/event.ts'
import type { ServerCallPart } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { ToolChoice } from '../core/tool.ts'
import type { Round } from './round.ts'

export interface TurnState {
  /**
   * `tools`: the model may call our tools. `answer`: they stay declared, but it is told to answer. `no_tools`: it is
   * not offered them and reads the results as user text, because it cannot call tools or does not stop calling them.
   */
  phase: 'tools' | 'answer' | 'no_tools'
  /** The rounds whose calls have been run. */
  rounds: number
  toolChoice: ToolChoice | undefined
}

export type TurnRules = Pick<TurnRequest, 'atRoundLimit' | 'besideClientCall' | 'needsEvidence'> & { maxRounds: number }

export type Step = { state: TurnState } & (
  | { type: 'call_model' }
  | { type: 'search_first' }
  | { type: 'run_tools'; calls: readonly ServerCallPart[]; isLast: boolean; stopReason?: StopReason }
  | ({ type: 'finish'; lacksAnswer?: 'text' | 'citations' } & Omit<RoundEnd, 'usage'>)
)

type RoundOutcome = Pick<Round, 'serverCalls' | 'hasClientCall' | 'droppedCall' | 'hasText' | 'hasCitation'>

/** What came of a step. */
export type Outcome =
  | { type: 'round'; round: RoundOutcome; end: RoundEnd; schemaDeferred: boolean }
  | { type: 'calls_made'; calls: readonly ServerCallPart[] }
  | { type: 'tools_ran'; exhausted: boolean; stopReason: StopReason | undefined }
  | { type: 'tools_refused' }
  | { type: 'output_spent' }

export interface TurnStart {
  callsTools: boolean
  hasTools: boolean
  exhausted: boolean
  toolChoice: ToolChoice | undefined
  /** Calls that an earlier, paused request left to be run. */
  pending: readonly ServerCallPart[]
  endsWithResult: boolean
}

export function firstStep(start: TurnStart, rules: TurnRules): Step {
  const { callsTools, hasTools, exhausted, toolChoice, pending } = start
  const phase = !callsTools || !hasTools ? 'no_tools' : exhausted ? 'answer' : 'tools'
  const state: TurnState = { phase, rounds: 0, toolChoice }
  if (pending.length > 0) return runTools(withoutForcing(state), pending, rules)
  if (start.endsWithResult) return { type: 'call_model', state: withoutForcing(state) }
  return { type: callsTools ? 'call_model' : 'search_first', state }
}

/** Every rule about what a turn does next. Nothing else changes its state. */
export function nextStep(state: TurnState, outcome: Outcome, rules: TurnRules): Step {
  switch (outcome.type) {
    case 'round':
      return outcome.round.serverCalls.length > 0 || outcome.round.hasClientCall
        ? afterCalls(withoutForcing(state), outcome, rules)
        : afterText(withoutForcing(state), outcome, rules)
    case 'calls_made':
      return outcome.calls.length > 0 ? runTools(state, outcome.calls, rules) : { type: 'call_model', state }
    case 'tools_ran':
      return afterTools(state, outcome, rules)
    case 'tools_refused': {
      const type = state.phase === 'tools' && state.rounds === 0 ? 'search_first' : 'call_model'
      return { type, state: { ...state, phase: 'no_tools', toolChoice: undefined } }
    }
    case 'output_spent':
      return { type: 'finish', state, stopReason: 'length' }
  }
}

type Of<Type> = Extract<Outcome, { type: Type }>

function afterCalls(state: TurnState, { round, end }: Of<'round'>, rules: TurnRules): Step {
  const calls = round.serverCalls
  if (!round.hasClientCall) {
    return runTools(state, calls, rules, state.rounds + 1 >= rules.maxRounds ? 'pause' : undefined)
  }
  const stopReason = isTruncated(end) ? end.stopReason : 'tool_calls'
  const runsOurs = calls.length > 0 && rules.besideClientCall !== 'defer'
  return runsOurs ? runTools(state, calls, rules, stopReason) : { type: 'finish', state, stopReason }
}

function afterTools(before: TurnState, { exhausted, stopReason }: Of<'tools_ran'>, rules: TurnRules): Step {
  const mustAnswer = exhausted || isAtAnswerLimit(before.rounds, rules)
  const phase = before.phase !== 'tools' ? 'no_tools' : mustAnswer ? 'answer' : 'tools'
  const state: TurnState = { ...before, phase }
  // A pause lets the model call more tools later, so a model that must answer now is not paused.
  const stops = stopReason && (stopReason !== 'pause' || phase === 'tools')
  return stops ? { type: 'finish', state, stopReason } : { type: 'call_model', state }
}

function afterText(state: TurnState, { round, end, schemaDeferred }: Of<'round'>, rules: TurnRules): Step {
  const { stopReason, stopSequence, extras } = end
  if (stopReason === 'pause') {
    if (rules.atRoundLimit === 'pause') return { type: 'finish', state, stopReason }
    const rounds = state.rounds + 1
    if (rounds >= rules.maxRounds) return { type: 'finish', state, stopReason: 'length' }
    return { type: 'call_model', state: { ...state, rounds } }
  }
  if (schemaDeferred) return { type: 'call_model', state: { ...state, phase: 'answer' } }
  if (isTruncated(end) || stopReason === 'refusal') return { type: 'finish', state, stopReason, extras }
  const hasResults = state.rounds > 0
  if (state.phase !== 'no_tools' && (round.droppedCall || (hasResults && !round.hasText))) {
    return { type: 'call_model', state: { ...state, phase: 'no_tools' } }
  }
  const lacksAnswer = hasResults ? lackOf(round, rules) : undefined
  return {
    type: 'finish',
    state,
    stopReason: stopReason === 'tool_calls' ? 'end' : stopReason,
    stopSequence,
    lacksAnswer,
  }
}

function runTools(state: TurnState, calls: readonly ServerCallPart[], rules: TurnRules, stopReason?: StopReason): Step {
  const rounds = state.rounds + 1
  const isLast = state.phase !== 'tools' || isAtAnswerLimit(rounds, rules)
  return { type: 'run_tools', state: { ...state, rounds }, calls, isLast, stopReason }
}

function lackOf({ hasText, hasCitation }: RoundOutcome, { needsEvidence }: TurnRules) {
  if (!hasText) return 'text'
  return needsEvidence && !hasCitation ? 'citations' : undefined
}

/** A forced tool choice holds for the first round only; kept on, the model could never answer. */
const withoutForcing = (state: TurnState) =>
  !state.toolChoice || state.toolChoice === 'none' ? state : { ...state, toolChoice: undefined }

const isAtAnswerLimit = (rounds: number, rules: TurnRules) =>
  rounds >= rules.maxRounds && rules.atRoundLimit === 'answer'

const isTruncated = ({ stopReason }: RoundEnd) => stopReason === 'length' || stopReason === 'context_window'
