import { isMintedCallId } from '../../../../runtime/ids.ts'
import type { WirePart } from '../wire.ts'

/** The base64 of a minted call id is 40 characters long. Google's signatures are longer. */
const MAX_SIGNATURE_LENGTH = 64

/** Many clients drop a call's id, and all send its signature back, so that holds the id too. It must be base64. */
export const signatureOf = (callId: string) => Buffer.from(callId).toString('base64')

/** The id that we gave this call, under which its turn may be stored. */
export function mintedIdOf({ functionCall, thoughtSignature = '' }: WirePart): string | undefined {
  if (!functionCall) return undefined
  const signed = thoughtSignature.length <= MAX_SIGNATURE_LENGTH && Buffer.from(thoughtSignature, 'base64').toString()
  return [signed, functionCall.id].find(isMintedCallId)
}
