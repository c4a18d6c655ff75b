import type { CitationCase } from '../../bench/citations/pack.ts'
import { readClaim } from '../../src/evidence/support/claim-terms.ts'
import { type Candidate, candidatesOf } from '../../src/evidence/support/support-features.ts'
import { indexSources } from '../../src/evidence/support/support-index.ts'
import {
  probabilityOf,
  ranked,
  type SupportModel,
  type Verdict,
  verdictOf,
} from '../../src/evidence/support/support-model.ts'
import { regress } from './regression.ts'

const FOLDS = 10
/** Neighbouring cases come from one answer or premise, so they go into one fold. */
const FOLD_BLOCK = 8
const PENALTY = 2
/** `sure` is set for this precision, or lower where that would leave less than this recall. */
const SURE = { precision: 0.905, recall: 0.45 }

type Example = CitationCase & { candidates: Candidate[] }
type Weights = Pick<SupportModel, 'rank' | 'gate'>
type Judged = { example: Example; candidates: { candidate: Candidate; probability: number }[] }

const isRight = ({ supporting }: Example, { overlap }: Candidate) => supporting.includes(overlap.source)

function learn(examples: Example[]): Weights {
  // A source that annotators judged unsupportive is still the related one, so it is a negative only for `gate`.
  const choices = examples
    .filter(({ kind }) => kind !== 'unsupported')
    .map((example) => ({
      rows: example.candidates.map(({ features }) => features),
      right: example.candidates.map((candidate) => isRight(example, candidate)),
    }))
  const rank = regress(choices, PENALTY)
  const firsts = examples.flatMap((example) =>
    ranked(example.candidates, rank)
      .slice(0, 1)
      .map(({ candidate, lead }) => ({ rows: [[...candidate.features, lead]], right: [isRight(example, candidate)] })),
  )
  return { rank, gate: regress(firsts, PENALTY) }
}

const judge = (example: Example, { rank, gate }: Weights): Judged => ({
  example,
  candidates: ranked(example.candidates, rank).map(({ candidate, lead }) => ({
    candidate,
    probability: probabilityOf(gate, candidate, lead),
  })),
})

function score(judged: Judged[], model: SupportModel, accepted: Verdict[]) {
  const cited = judged.flatMap(({ example, candidates }) => {
    const first = candidates.find(({ candidate, probability }) =>
      accepted.includes(verdictOf(candidate, probability, model)),
    )
    return first ? [isRight(example, first.candidate)] : []
  })
  const right = cited.filter(Boolean).length
  const supported = judged.filter(({ example }) => example.kind === 'supported').length
  return { precision: right / cited.length, recall: right / supported, f1: (2 * right) / (cited.length + supported) }
}

function withThresholds(weights: Weights, judged: Judged[]): SupportModel {
  const grid = Array.from({ length: 750 }, (_, step) => (step + 250) / 1000)
  const at = (probability: number) => ({ ...weights, likely: probability, sure: probability })
  // For calibrated probabilities, the best threshold is half of the best F1. That is more stable than the argmax.
  const peak = Math.max(...grid.map((probability) => score(judged, at(probability), ['sure', 'likely']).f1))
  const sure = grid
    .map((probability) => ({ probability, ...score(judged, at(probability), ['sure']) }))
    .filter(({ recall }) => recall >= SURE.recall)
  const { probability } = sure.find(({ precision }) => precision >= SURE.precision) ?? sure[sure.length - 1]
  return { ...weights, likely: Number((peak / 2).toFixed(3)), sure: probability }
}

function exampleOf(given: CitationCase): Example {
  const index = indexSources(given.sources.map(({ title, text }) => ({ title, texts: [text] })))
  return { ...given, candidates: candidatesOf(index, readClaim(given.sentence)) }
}

/** A model from all of one language's cases, and its scores when each case is judged by weights that have not seen it. */
export function fitModel(cases: CitationCase[]) {
  const examples = cases.map(exampleOf)
  const foldOf = (at: number) => Math.floor(at / FOLD_BLOCK) % FOLDS
  const folds = Array.from({ length: FOLDS }, (_, fold) => learn(examples.filter((_, at) => foldOf(at) !== fold)))
  const unseen = examples.map((example, at) => judge(example, folds[foldOf(at)]))
  const model = withThresholds(learn(examples), unseen)
  return { model, usual: score(unseen, model, ['sure', 'likely']), strict: score(unseen, model, ['sure']) }
}
