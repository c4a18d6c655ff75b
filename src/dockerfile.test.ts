import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packageFile } from './runtime/package-files.ts'

const read = (name) => readFileSync(packageFile(name), 'utf8')

test('the image holds what the package does, and .dockerignore lets it into the build', () => {
  const copied = read('Dockerfile').match(/(?<=^COPY --from=build .*\/app\/)\S+/gm)
  expect(copied).toEqual(expect.arrayContaining([...JSON.parse(read('package.json')).files, 'LICENSE']))
  for (const name of copied.filter((name) => name !== 'dist' && name !== 'node_modules')) {
    expect(existsSync(packageFile(name)), name).toBe(true)
    expect(read('.dockerignore').split('\n')).toContain(`!${name}`)
  }
})
