import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { parseEnv } from 'node:util'
import { messageOf } from '../core/error.ts'
import { objectIn } from '../core/json.ts'
import type { Environment } from '../runtime/http-client.ts'
import { readVariable } from './variables.ts'

/** `env`, and what it leaves unset from the `.env` beside the config. Unlike a process's variables, that can change. */
export async function withEnvFile(env: Environment, configFile: string, warnings: string[]): Promise<Environment> {
  const path = join(dirname(configFile), '.env')
  try {
    const inFile = Object.entries(parseEnv(new TextDecoder().decode(await readFile(path))))
    return { ...env, ...Object.fromEntries(inFile.filter(([name]) => readVariable(env, name) === undefined)) }
  } catch (error) {
    // A folder of that name is often Python's.
    const { code } = objectIn(error)
    if (code !== 'ENOENT' && code !== 'EISDIR') warnings.push(`${path} is not used: ${messageOf(error)}.`)
    return env
  }
}
