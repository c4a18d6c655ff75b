import * as z from 'zod'

/** For a body that refuses unknown fields. The person is read before the route runs. */
export const PersonField = { user: z.string().nullish().describe('The person that the request is for') }
