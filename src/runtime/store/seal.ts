import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto'
import { DoornoteError } from '../../core/error.ts'

export const SEAL_PREFIX = 'dn1_'

const CIPHER = 'aes-256-gcm'
const NONCE_BYTES = 12
const TAG_BYTES = 16
const NONCE_BATCH_SIZE = 256

/** Whether `text` claims to be one of our seals. Only opening it tells whether it is. */
export function isSeal(text: string): boolean {
  return text.startsWith(SEAL_PREFIX)
}

/** A seal is the prefix, then the nonce, the encrypted JSON and the tag in base64url. The tag covers the owner. */
export function createSealer(secrets: readonly string[]) {
  const keys = secrets.map((secret) => Buffer.from(hkdfSync('sha256', secret, '', 'doornote seal 1', 32)))
  const [sealingKey] = keys
  if (!sealingKey) throw new DoornoteError('invalid_config', 'Turns cannot be sealed without a secret. Set `secrets`.')

  // Generating nonces in batches saves a call into OpenSSL for each seal.
  let nonces = Buffer.alloc(0)
  function nextNonce(): Buffer {
    if (nonces.length === 0) nonces = randomBytes(NONCE_BYTES * NONCE_BATCH_SIZE)
    const nonce = nonces.subarray(0, NONCE_BYTES)
    nonces = nonces.subarray(NONCE_BYTES)
    return nonce
  }

  return {
    seal(owner: string, value: unknown): string {
      const nonce = nextNonce()
      const cipher = createCipheriv(CIPHER, sealingKey, nonce).setAAD(Buffer.from(owner))
      const parts = [nonce, cipher.update(JSON.stringify(value ?? null), 'utf8'), cipher.final(), cipher.getAuthTag()]
      return SEAL_PREFIX + Buffer.concat(parts).toString('base64url')
    },
    open(owner: string, seal: string): unknown {
      const bytes = Buffer.from(seal.slice(SEAL_PREFIX.length), 'base64url')
      // The decoder skips stray characters and the spare bits of the last one, so the text is checked as well.
      if (bytes.length > NONCE_BYTES + TAG_BYTES && seal === SEAL_PREFIX + bytes.toString('base64url')) {
        for (const key of keys) {
          const json = decipher(key, owner, bytes)
          if (json !== undefined) return JSON.parse(json)
        }
      }
      throw new DoornoteError(
        'invalid_request',
        'Encrypted content in this conversation does not open: it was changed, made for another API key, or sealed ' +
          'with a secret that this gateway does not have. Send it back unchanged with the same key, or leave it out.',
      )
    },
  }
}

function decipher(key: Buffer, owner: string, bytes: Buffer): string | undefined {
  const cipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
  cipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(-TAG_BYTES))
  const plain = cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES))
  try {
    cipher.final()
  } catch {
    return undefined
  }
  return plain.toString()
}
