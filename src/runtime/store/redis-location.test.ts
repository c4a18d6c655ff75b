import { expect, test } from 'vitest'
import { parseReplicatedUrl } from './redis-location.ts'

test('a URL lists several hosts', () => {
  expect(parseReplicatedUrl('rediss+sentinel://me:p%40ss@a,[::1]:5000/main/2?replicas=0&sentinel_password=s')).toEqual({
    kind: 'sentinel',
    nodes: [
      { host: 'a', port: 26379 },
      { host: '::1', port: 5000 },
    ],
    tls: true,
    username: 'me',
    password: 'p@ss',
    sentinelPassword: 's',
    name: 'main',
    db: 2,
    replicas: 0,
  })
})

test.each([
  'sentinel://:p4ss@a',
  'cluster://:p4ss@a/1',
  'cluster://:p4ss@a,',
  'cluster://:p4ss@a?replica=1',
  'cluster://:p4ss/x@a',
])('redis+%s is refused, without its password', (url) =>
  expect(() => parseReplicatedUrl(`redis+${url}`)).toThrow(/^(?!.*p4ss)store is not a valid URL/),
)
