import { createHash, createHmac } from 'node:crypto'
import { SignatureV4 } from '@smithy/signature-v4'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import type { Environment } from '../../runtime/http-client.ts'
import { profileSource } from './aws-region.ts'
import type { AwsSettings } from './deployment.ts'

/** The chain may ask a metadata service, STS or a helper program, and none of them has to answer. */
export const CREDENTIALS_DEADLINE_MS = 10_000

interface Credentials {
  accessKeyId: string
  secretAccessKey: string
  sessionToken?: string
}

export interface AwsSigner {
  /** The headers of a POST, with its SigV4 signature among them. */
  sign(
    url: URL,
    headers: Record<string, string>,
    body: string | Buffer,
    signal: AbortSignal,
  ): Promise<Record<string, string>>
  /** Makes the next request load the credentials again. False where they are fixed. */
  forget(): boolean
}

type Bytes = string | ArrayBuffer | ArrayBufferView

/** Node's hash, in the shape that the signer takes. It is only ever given text and byte arrays. */
class Sha256 {
  readonly #hash

  constructor(secret?: Bytes) {
    this.#hash = secret ? createHmac('sha256', secret as string | Uint8Array) : createHash('sha256')
  }

  update(data: Bytes) {
    this.#hash.update(data as string | Uint8Array)
  }

  async digest() {
    return this.#hash.digest()
  }
}

/** As for the AWS CLI: the config's keys, the config's profile, then keys in the environment. */
function fixedCredentials(aws: AwsSettings, env: Environment): Credentials | undefined {
  const [accessKeyId, secretAccessKey, sessionToken] =
    aws.access_key_id || aws.profile
      ? [aws.access_key_id, aws.secret_access_key, aws.session_token]
      : [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN]
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined
}

/** The chain keeps what it finds, and renews it before it expires. */
async function openChain(aws: AwsSettings, region: string, env: Environment): Promise<() => Promise<Credentials>> {
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node')
  return defaultProvider({ ...profileSource(aws, env), parentClientConfig: { region } })
}

const HOW_TO_FIX = 'Set AWS_PROFILE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK.'

export function createAwsSigner(aws: AwsSettings, region: string, env: Environment): AwsSigner {
  const fixed = fixedCredentials(aws, env)
  let chain: ReturnType<typeof openChain> | undefined

  async function search(): Promise<Credentials> {
    chain ??= openChain(aws, region, env)
    try {
      return await (await chain)()
    } catch (cause) {
      chain = undefined
      const message = `There are no AWS credentials for Bedrock (${messageOf(cause)}). ${HOW_TO_FIX}`
      throw new DoornoteError('invalid_config', message, { status: 503, cause })
    }
  }

  function timeoutError() {
    // Later requests would otherwise wait for the same search.
    chain = undefined
    const message = `AWS's credential chain gave no answer in ${CREDENTIALS_DEADLINE_MS / 1000} seconds. ${HOW_TO_FIX}`
    return new DoornoteError('timeout', message)
  }

  return {
    async sign({ protocol, hostname, host, pathname, searchParams }, headers, body, signal) {
      const credentials = fixed ?? (await withDeadline({ ms: CREDENTIALS_DEADLINE_MS, signal, timeoutError }, search))
      const signed = await new SignatureV4({ service: 'bedrock', region, credentials, sha256: Sha256 }).sign({
        method: 'POST',
        protocol,
        hostname,
        path: pathname,
        query: Object.fromEntries(searchParams),
        headers: { ...headers, host },
        body,
      })
      return signed.headers
    },
    forget() {
      chain = undefined
      return !fixed
    },
  }
}
