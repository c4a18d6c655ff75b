import { loadConfig } from '../../config/load-config.ts'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { splitCollections } from '../../config/split-collections.ts'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { type IndexReport, indexPaths, type Progress } from '../../retrieval/collections/index-paths.ts'
import { listCollections, removeCollection, removePaths } from '../../retrieval/collections/manage-collections.ts'
import { printable } from '../../retrieval/collections/printable.ts'
import { describeUnread } from '../../retrieval/readers/document/unread.ts'
import { printJson } from './output.ts'

interface Options {
  collection?: string
  watch?: boolean
  list?: boolean
  remove?: string
  json?: boolean
  config?: string
}

interface Outcome {
  value: unknown
  lines: string[]
}

interface Context {
  loaded: LoadedConfig
  dataDir: string
  ocr: boolean
  /** The names of the collections that live in another engine. */
  remote: string[]
}

const BAR_WIDTH = 20
const REDRAW_MS = 100
const PLAIN_PROGRESS_MS = 5000
const WAITING = 'Waiting for another index run on this collection to end.'

const counted = (count: number, noun: string) => `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`
const sizeOf = ({ files, passages }: { files: number; passages: number }) =>
  `${counted(files, 'file')}, ${counted(passages, 'passage')}`
const print = (stream: NodeJS.WriteStream, lines: string[]) =>
  stream.write(lines.map((line) => `${printable(line)}\n`).join(''))

function describe(progress: Progress): string {
  if (progress.step === 'waiting') return WAITING
  if (progress.step === 'ocr') {
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * progress.done) / progress.total)).padEnd(BAR_WIDTH, '-')
    return `OCR [${bar}] page ${progress.done + 1} of ${progress.total}: ${printable(progress.file)}`
  }
  if (progress.step === 'writing') return `Indexing passage ${progress.done + 1} of ${progress.total}`
  if (progress.step === 'embedding') return `Embedding passage ${progress.done + 1} of ${progress.total}`
  return `Reading file ${progress.done + 1} of ${progress.total}: ${printable(progress.file)}`
}

/** On a terminal, one line is redrawn. A log gets a line at each step, and every few seconds. */
function progressOn(stream: NodeJS.WriteStream) {
  const redraws = stream.isTTY && process.env.TERM !== 'dumb'
  let last: { step: string; at: number } | undefined
  return {
    show(progress: Progress) {
      const due = Date.now() - (last?.at ?? 0) >= (redraws ? REDRAW_MS : PLAIN_PROGRESS_MS)
      if (last?.step === progress.step && (!due || progress.step === 'waiting')) return
      last = { step: progress.step, at: Date.now() }
      // Wrapping is off while the line is written, since a line that wraps cannot be redrawn.
      stream.write(redraws ? `\r\x1b[2K\x1b[?7l${describe(progress)}\x1b[?7h` : `${describe(progress)}\n`)
    },
    clear: () => redraws && last && stream.write('\r\x1b[2K'),
  }
}

function warningsOf({ collection, skipped, partlyRead, missing }: IndexReport): string[] {
  return [
    ...skipped.map(({ path, reason, kept }) => `Skipped ${path}: ${reason}${kept ? ' Its earlier text is kept.' : ''}`),
    ...partlyRead.map(({ path, unread }) => `Partly read ${path}. ${describeUnread(unread)}`),
    ...missing.map(
      (path) =>
        `${path} is missing, and its files are kept. To drop them: doornote index --remove ${collection} "${path}"`,
    ),
  ]
}

function checkIsLocal(collection: string, { remote }: Context): void {
  if (!remote.includes(collection)) return
  const message = `The config's "collections" gives the name "${collection}" to another search engine. Choose another name.`
  throw new DoornoteError('invalid_request', message)
}

/** The words are indexed already, so a model that is down does not fail the run. */
async function embed(collection: string, { loaded }: Context): Promise<void> {
  if (!splitCollections(loaded.config).indexed[collection]?.embeddings) return
  const config = { ...loaded.config, store: 'memory' }
  const core = await (await import('../../doornote.ts')).assemble({ ...loaded, config }, { env: process.env })
  const progress = progressOn(process.stderr)
  try {
    await (await core.services.collections()).embed(collection, progress.show).finally(progress.clear)
  } catch (error) {
    print(process.stderr, [`Some passages have no vector, and are found by words only. ${messageOf(error)}`])
  } finally {
    await core.close()
  }
}

async function index(paths: string[], collection: string, context: Context): Promise<Outcome> {
  checkIsLocal(collection, context)
  const progress = progressOn(process.stderr)
  const options = { dataDir: context.dataDir, ocr: context.ocr, collection, onProgress: progress.show }
  const report = await indexPaths(paths, options).finally(progress.clear)
  print(process.stderr, warningsOf(report))
  await embed(report.collection, context)
  return outcomeOf(report)
}

async function watch(paths: string[], { collection = 'default', json }: Options, context: Context): Promise<void> {
  if (paths.length > 0) checkIsLocal(collection, context)
  const progress = progressOn(process.stderr)
  const warned = new Set<string>()
  await (await import('./watch-folders.ts')).watchFolders(context.loaded, paths, collection, {
    onProgress: progress.show,
    onFault: (name, fault) => print(process.stderr, [`${name}: ${fault}`]),
    onIndexed(report) {
      progress.clear()
      const warnings = warningsOf({ ...report, missing: [] }).filter((line) => !warned.has(line))
      for (const line of warnings) warned.add(line)
      print(process.stderr, warnings)
      print(process.stdout, json ? [JSON.stringify(report)] : outcomeOf(report).lines)
    },
  })
}

function outcomeOf(report: IndexReport): Outcome {
  const { added, updated, unchanged, removed, skipped, partlyRead } = report
  const partly = partlyRead.length > 0 ? `, ${partlyRead.length} partly read` : ''
  const changes = `${added} added, ${updated} updated, ${unchanged} unchanged, ${removed} removed, ${skipped.length} skipped`
  return { value: report, lines: [`${report.collection}: ${sizeOf(report)} (${changes}${partly})`] }
}

async function list({ dataDir, remote }: Context): Promise<Outcome> {
  const indexed = await listCollections(dataDir)
  const lines = [
    ...indexed.flatMap((one) => [one.fault ?? `${one.name}: ${sizeOf(one)}`, ...one.paths.map((path) => `  ${path}`)]),
    ...remote.map((name) => `${name}: in another search engine`),
  ]
  return {
    value: [...indexed, ...remote.map((name) => ({ name, remote: true }))],
    lines:
      lines.length > 0 ? lines : ['There are no collections. Make one with: doornote index PATH --collection NAME'],
  }
}

async function remove(paths: string[], collection: string, { dataDir }: Context): Promise<Outcome> {
  const progress = progressOn(process.stderr)
  const options = { onWait: () => progress.show({ step: 'waiting' }) }
  if (paths.length === 0) {
    await removeCollection(dataDir, collection, options).finally(progress.clear)
    return { value: { collection, removed: true }, lines: [`Removed the collection ${collection}.`] }
  }
  const removed = await removePaths(dataDir, collection, paths, options).finally(progress.clear)
  return { value: { collection, removed }, lines: [`Removed ${counted(removed, 'file')} from ${collection}.`] }
}

function usageError(paths: string[], { list, remove, watch }: Options): string | undefined {
  if (watch && (list || remove !== undefined)) return '--watch takes no --list and no --remove.'
  if (list) return paths.length > 0 || remove !== undefined ? '--list takes no paths and no --remove.' : undefined
  if (paths.includes('')) return 'A path is empty. For the current folder, give ".".'
  if (watch || remove !== undefined) return undefined
  return paths.length > 0
    ? undefined
    : 'Give the folders or files to index, as in: doornote index docs --collection handbook'
}

/** `doornote index`: indexes paths into a collection, lists the collections, or removes one or some of its paths. */
export async function indexCommand(paths: string[], options: Options): Promise<void> {
  const fault = usageError(paths, options)
  if (fault) throw new DoornoteError('invalid_request', fault)
  const loaded = await loadConfig(options.config, process.env)
  const { config } = loaded
  const context = {
    loaded,
    dataDir: config.data_dir,
    ocr: config.ocr,
    remote: Object.keys(splitCollections(config).remote),
  }
  if (options.watch) return watch(paths, options, context)
  const { value, lines } = options.list
    ? await list(context)
    : options.remove === undefined
      ? await index(paths, options.collection ?? 'default', context)
      : await remove(paths, options.remove, context)
  if (options.json) printJson(value)
  else print(process.stdout, lines)
}
