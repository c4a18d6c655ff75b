import * as z from 'zod'

/** A JSON object whose fields are not checked. */
export const AnyObject = z.record(z.string(), z.unknown())
