import type { Span } from '../blocks.ts'
import { type Budget, plus, type Size, ZERO_SIZE } from './budget.ts'
import { contextOf } from './context.ts'
import type { DuplicateFilter } from './duplicate-filter.ts'
import type { Page } from './matches.ts'
import type { Candidate } from './rank.ts'
import { forEachPiece, middleCut } from './split-span.ts'
import type { Unit } from './units.ts'

/** After this many units that do not fit, the budget counts as spent. */
const MAX_SKIPPED = 40
/** A line of fewer words may mean something else under each heading. */
const STANDALONE_WORDS = 7

export interface Passage {
  /** An index into the sources given. */
  source: number
  /** Always the source's text from `start` to `end`. */
  text: string
  start: number
  end: number
  /** A table row's header, or a line's heading. */
  context?: string
}

/** Chosen units that follow one another, and so become one passage. */
interface Run {
  page: Page
  first: Unit
  last: Unit
  size: Size
  context: string | undefined
  charge: Size
  rank: number
}

/** A run stays within one section and one table, so that one context applies to all of it. */
function joins(before: Unit, after: Unit): boolean {
  return before.section === after.section && (after.header === before.header || after.header === before.block)
}

function adjacentRuns({ page, index, unit }: Candidate, runAt: ReadonlyMap<Unit, Run>) {
  const before = index > 0 ? page.units[index - 1] : undefined
  const after = page.units[index + 1]
  const left = before && joins(before, unit) ? runAt.get(before) : undefined
  return { left, right: after && joins(unit, after) ? runAt.get(after) : undefined }
}

function passageOf({ source }: Page, index: number, { start, end }: Span, context: string | undefined): Passage {
  const passage = { source: index, text: source.text.slice(start, end), start, end }
  return context === undefined ? passage : { ...passage, context }
}

/** The run that a unit would make with the runs that end just before it and start just after it. */
function runWith(
  candidate: Candidate,
  left: Run | undefined,
  right: Run | undefined,
  budget: Budget,
  rank: number,
): Run {
  const { page, unit } = candidate
  const first = left?.first ?? unit
  const added = budget.sizeOf(page.source.text, left?.last.end ?? unit.start, right?.first.start ?? unit.end)
  const size = plus(added, plus(left?.size ?? ZERO_SIZE, right?.size ?? ZERO_SIZE))
  const label = unit.header ?? unit.section.heading
  const holdsLabel = first.start === label?.start
  const context = holdsLabel
    ? left
      ? left.context
      : contextOf(candidate)
    : (left?.context ?? contextOf(candidate) ?? (unit.header === right?.first.header ? right?.context : undefined))
  const charge = budget.chargeFor(size, context === undefined ? undefined : budget.sizeOf(context))
  const best = Math.min(rank, left?.rank ?? rank, right?.rank ?? rank)
  return { page, first, last: right?.last ?? unit, size, context, charge, rank: best }
}

/** The part of a unit that fits the budget. The unit is halved repeatedly, keeping the half with more matches. */
function partOf(candidate: Candidate, budget: Budget, matchesIn: (text: string) => number): Passage[] {
  const { page, unit } = candidate
  const label = contextOf(candidate)
  const labelSize = budget.sizeOf(label ?? '')
  const context = budget.affords(plus(labelSize, labelSize)) ? label : undefined
  const matches = ({ start, end }: Span) => matchesIn(page.text.slice(start, end))
  for (let part: Span | undefined = unit; part; ) {
    const { start, end }: Span = part
    const size = budget.sizeOf(page.source.text, start, end)
    if (budget.affords(budget.chargeFor(size, context === undefined ? undefined : labelSize)))
      return [passageOf(page, unit.source, part, context)]
    const halves: Span[] = []
    const cut = middleCut(page.text, start, end)
    if (cut <= start || cut >= end) break
    const addHalf = (start: number, end: number) => halves.push({ start, end })
    forEachPiece(page.text, start, cut, end, addHalf)
    forEachPiece(page.text, cut, end, end, addHalf)
    part = halves.sort((a, b) => matches(b) - matches(a))[0]
  }
  return []
}

/** Takes units in the order given while the budget lasts, and joins neighbours. The best passage comes first. */
export function fillBudget(
  ranked: readonly Candidate[],
  budget: Budget,
  duplicates: DuplicateFilter,
  matchesIn: (text: string) => number,
): Passage[] {
  const runs = new Set<Run>()
  const runAt = new Map<Unit, Run>()
  let skipped = 0
  for (const [rank, candidate] of ranked.entries()) {
    const { page, unit } = candidate
    const { left, right } = adjacentRuns(candidate, runAt)
    const run = runWith(candidate, left, right, budget, rank)
    const refund = plus(left?.charge ?? ZERO_SIZE, right?.charge ?? ZERO_SIZE)
    const fits = budget.affords(run.charge, refund)
    if (!fits && runs.size > 0) {
      if (++skipped === MAX_SKIPPED) break
      continue
    }
    const needsContext = unit.kind === 'row' || unit.words < STANDALONE_WORDS
    if (!duplicates.addIfNew(page.text.slice(unit.start, unit.end), needsContext ? contextOf(candidate) : undefined))
      continue
    if (!fits) return partOf(candidate, budget, matchesIn)

    budget.spend(run.charge, refund)
    if (left) runs.delete(left)
    if (right) runs.delete(right)
    runs.add(run)
    runAt.set(run.first, run).set(run.last, run)
  }
  return [...runs]
    .sort((a, b) => a.rank - b.rank)
    .map(({ page, first, last, context }) =>
      passageOf(page, first.source, { start: first.start, end: last.end }, context),
    )
}
