import { isUtf8 } from 'node:buffer'
import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { DoornoteError, messageOf } from '../core/error.ts'
import { parseYaml } from './parse-yaml.ts'
import type { Setting } from './setting.ts'

export const MAX_FILE_BYTES = 2 ** 20
const BOM_BYTES = 3

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist. Check the path',
  EISDIR: 'is a folder. Name a YAML file; Docker makes a folder when a mounted file is missing',
  EACCES: 'may not be read by this user. Check its permissions',
}

/** The package takes 20 ms to load, which only a file in UTF-16 needs. */
async function encodingOf(bytes: Buffer): Promise<string> {
  const { getEncoding } = await import('encoding-sniffer/sniffer')
  return getEncoding(bytes.subarray(0, BOM_BYTES), { defaultEncoding: 'utf-8' })
}

/** The settings in a YAML or JSON file. A file that cannot be read is reported at the setting that names it. */
export async function readConfigFile(file: string, namedBy?: Setting): Promise<Setting> {
  const fileError = (cause: string) =>
    namedBy?.error(`names ${file}, which ${cause}`) ?? new DoornoteError('invalid_config', `${file} ${cause}.`)

  // A stream, as a pipe such as `--config <(…)` has no size to ask for.
  const read = async () => buffer(createReadStream(file, { end: MAX_FILE_BYTES }))
  const bytes = await read().catch((error: NodeJS.ErrnoException) => {
    throw fileError(CAUSES[error.code ?? ''] ?? `cannot be read (${messageOf(error)}). Check the path`)
  })
  if (bytes.length > MAX_FILE_BYTES) throw fileError('is larger than 1 MiB. Check that it is the config file')

  const text = new TextDecoder(isUtf8(bytes) ? 'utf-8' : await encodingOf(bytes)).decode(bytes)
  const garbled = text.search(/[\0\uFFFD]/)
  if (garbled >= 0) {
    const line = text.slice(0, garbled).split('\n').length
    throw new DoornoteError('invalid_config', `${file}:${line}: the text is not UTF-8. Save the file as UTF-8.`)
  }
  return parseYaml(text.normalize('NFC').replace(/\r\n?/g, '\n'), file)
}
