import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { editionsIn, LEDGER_SEARCH } from './watched-folder.ts'

const RELOAD_TRIES = 600

/**
 * Gives a function that reloads the gateway once, and checks the outcome. Each config has a new secret for the key
 * `hal`. They take turns: one lists the extra folder, the next takes it out, and the third is cut short.
 */
export function createReloads({ gateway, config, folder, client, count, find }) {
  const outcomes = () => gateway.output.stdout.match(/"event":"config_(?:not_)?reloaded"/g) ?? []
  let number = 0
  let valid = 'key-hal'
  let isListed = true

  return async () => {
    const isBroken = ++number % 3 === 2
    const key = `key-hal-${number}`
    const paths = number % 3 === 0 ? [folder.main, folder.extra] : [folder.main]
    const text = JSON.stringify({ ...config, keys: { ...config.keys, hal: { key } }, collections: { hr: { paths } } })
    writeFileSync(gateway.file, isBroken ? text.slice(0, -9) : text)
    gateway.child.kill('SIGHUP')
    for (let tries = 0; outcomes().length < number && tries < RELOAD_TRIES; tries++) await sleep(100)
    count('reloads')

    const invalid = isBroken ? key : valid
    if (!isBroken) [valid, isListed] = [key, paths.length > 1]
    const [accepted, refused] = await Promise.all([valid, invalid].map((each) => client.send('/v1/models', each)))
    if (accepted.status === 401 || refused.status === 200 || outcomes().length !== number)
      find(
        'a reload that went wrong',
        `reload ${number}: ${accepted.status} for the valid key, ${refused.status} for the other`,
      )
    const found = await client.send('/v1/search', 'key-abe', LEDGER_SEARCH)
    if (!isListed && editionsIn(found.text).has('extra'))
      find('a removed folder that is still searched', `reload ${number}`)
  }
}
