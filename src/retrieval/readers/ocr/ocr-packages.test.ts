import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { runCli, startNode } from '../../../../test/kit/cli.ts'
import { pdfOf, SCANNED_PAGE } from '../../../../test/kit/pdf.ts'
import { scratch } from '../../../../test/kit/scratch.ts'

const ROOT = resolve(import.meta.dirname, '../../../..')

/** The CLI of an installation that lacks the optional peers. */
function installWithoutOcr() {
  const folder = scratch()
  for (const name of ['dist', 'data', 'package.json']) cpSync(join(ROOT, name), join(folder, name), { recursive: true })
  mkdirSync(join(folder, 'node_modules'))
  for (const name of readdirSync(join(ROOT, 'node_modules')).filter((name) => !name.includes('tesseract')))
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name))
  return join(folder, 'dist/cli/main.js')
}

test('without its packages, doctor gives the line that installs them, and pages of text are still read', async () => {
  const cli = installWithoutOcr()
  const cwd = scratch({ 'ocr.yaml': 'ocr: true', 'a.pdf': pdfOf(['A cover of real text.', SCANNED_PAGE]) })
  const run = (...args) => startNode([cli, ...args, '--config', 'ocr.yaml'], { cwd }).ended
  expect((await run('doctor')).stdout).toMatch(/fail +ocr: .*missing.*\n.*npm install tesseract\.js@7 @tesseract/)
  expect(await run('index', 'a.pdf')).toMatchObject({
    stdout: expect.stringContaining('1 added'),
    stderr: expect.stringMatching(/page 2 .*packages are missing/),
  })
  expect((await runCli(['doctor', '--config', 'ocr.yaml'], { cwd })).stdout).toMatch(/ok +ocr: /)
}, 120_000)
