import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { randomId } from '../ids.ts'

const MIN_SECRET_LENGTH = 16

/** The secret that this node seals with when the config names none. It is made once and kept in the data folder. */
export async function nodeSecret(dataDir: string): Promise<string> {
  const path = join(dataDir, 'secret')
  try {
    if (!existsSync(path)) {
      await mkdir(dataDir, { recursive: true, mode: 0o700 })
      await create(path)
    }
    const secret = (await readFile(path, 'utf8')).trim()
    if (secret.length >= MIN_SECRET_LENGTH) return secret
    throw new Error(`it has fewer than ${MIN_SECRET_LENGTH} characters, so restore or delete it`)
  } catch (error) {
    throw new DoornoteError(
      'invalid_config',
      `The secret in ${path} cannot be used: ${messageOf(error)}. To do without the file, set \`secrets\`; to use ` +
        'another folder, set DOORNOTE_DATA_DIR.',
      { cause: error },
    )
  }
}

/** A hard link is atomic and never overwrites, so processes that start together all read the first one's secret. */
async function create(path: string): Promise<void> {
  const draft = `${path}.${randomId()}`
  try {
    await writeFile(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true })
    await link(draft, path)
  } catch (error) {
    if (!existsSync(path)) throw error
  } finally {
    await rm(draft, { force: true })
  }
}
