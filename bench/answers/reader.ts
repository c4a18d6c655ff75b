import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { fromPyPi } from '../../test/kit/install.ts'

export const READER = 'google/flan-t5-base'

/** The model's reply to each prompt. `READER_PYTHON` names a Python that already has torch and transformers. */
export function read(prompts: string[]): { text: string; inputTokens: number; cpuSeconds: number }[] {
  const python = process.env.READER_PYTHON ?? join(fromPyPi('reader', 'torch', 'transformers'), 'bin/python')
  const output = execFileSync(python, [join(import.meta.dirname, 'reader.py'), READER], {
    input: JSON.stringify(prompts),
    encoding: 'utf8',
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  return JSON.parse(output)
}
