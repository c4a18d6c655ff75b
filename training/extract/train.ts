// Trains the extraction model: npx tsx training/extract/train.ts PACK [--folds FOLDER]
// With --folds it trains the benchmark's models instead, each without the sites of one fold.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parseArgs } from 'node:util'
import { gzipSync } from 'node:zlib'
import { FEATURES } from '../../src/retrieval/readers/html/classifier/block-features.ts'
import { TREES_AT_ONCE } from '../../src/retrieval/readers/html/classifier/forest.ts'
import { firstEstimate } from '../../src/retrieval/readers/html/classifier/lexicon.ts'
import { type ExtractionModel, MODEL_FILE, writeFeatures } from '../../src/retrieval/readers/html/classifier/model.ts'
import { packageFile } from '../../src/runtime/package-files.ts'
import { type Example, readExamples } from './examples.ts'
import { fitForest } from './fit-forest.ts'
import { fitLexicon, Vocabulary } from './fit-lexicon.ts'
import { FOLDS, foldModelName, readTruth } from './pack.ts'

type Weights = Omit<ExtractionModel, 'scratch'>

const TREES = {
  num_iterations: 90 * TREES_AT_ONCE,
  learning_rate: 0.07,
  num_leaves: 64,
  extra_trees: true,
  min_data_in_leaf: 30,
  feature_fraction: 0.2,
  lambda_l2: 30,
}

function train(examples: Example[]): Weights {
  const vocabulary = new Vocabulary(examples)
  // The trees must see the lexicon as it does on new sites, so each page is scored by one that never saw its site.
  const samples = [...new Set(examples.map(({ fold }) => fold))].flatMap((fold) => {
    const lexicon = fitLexicon(
      examples.filter((example) => example.fold !== fold),
      vocabulary,
    )
    return examples
      .filter((example) => example.fold === fold)
      .map((example) => {
        const rows = new Float32Array(example.layout.items.length * FEATURES)
        writeFeatures(example.layout, lexicon, rows, vocabulary.slotsOf(example))
        return { example, rows, probabilities: firstEstimate(example.layout) }
      })
  })
  return { lexicon: fitLexicon(examples, vocabulary), forest: fitForest(samples, TREES) }
}

/** `readModel` describes the format. */
function write(file: string, { lexicon, forest }: Weights): void {
  const arrays = [
    lexicon.table.tokens,
    Int8Array.from(lexicon.weights),
    ...[forest.features, forest.thresholds, forest.leaves],
  ]
  const parts = arrays.flatMap(({ buffer, byteLength }) => [
    new Uint8Array(Uint32Array.of(byteLength).buffer),
    new Uint8Array(buffer),
    new Uint8Array(-byteLength & 3),
  ])
  const packed = gzipSync(Buffer.concat(parts), { level: 9 })
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, packed)
  console.log(`${file}: ${lexicon.table.tokens.length} tokens, ${packed.length} bytes`)
}

const { values, positionals } = parseArgs({ options: { folds: { type: 'string' } }, allowPositionals: true })
const [pack] = positionals
if (!pack) throw new Error('Give the path of a pack: the folder with truth.jsonl and pages/.')
const examples = readExamples(pack, readTruth(pack))
if (!values.folds) write(packageFile(MODEL_FILE), train(examples))
for (let fold = 0; values.folds && fold < FOLDS; fold++) {
  write(join(values.folds, foldModelName(fold)), train(examples.filter((example) => example.fold !== fold)))
}
