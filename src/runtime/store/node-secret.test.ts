import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../../../test/kit/scratch.ts'
import { nodeSecret } from './node-secret.ts'

test('many starts at once get one secret, in a private file', async () => {
  const folder = join(scratch(), 'data')
  const secrets = await Promise.all(Array.from({ length: 10 }, () => nodeSecret(folder)))
  expect(new Set([...secrets, await nodeSecret(folder)]).size).toBe(1)
  expect(await nodeSecret(scratch())).not.toBe(secrets[0])
  expect(readdirSync(folder)).toEqual(['secret'])
  expect(statSync(join(folder, 'secret')).mode & 0o777).toBe(0o600)
})

test('a secret that an editor saved reads the same, and an emptied one is refused', async () => {
  expect(await nodeSecret(scratch({ secret: '\ufeffsixteen characters\r\n' }))).toBe('sixteen characters')
  await expect(nodeSecret(scratch({ secret: '' }))).rejects.toThrow('restore or delete it')
})
