import { anyOf } from './match.ts'

const PLACEHOLDER = anyOf(
  'i',
  /^(?:[<[{(]|\$[{(]|\$[a-z_]+$|%\w+%$|[x*.#_-]+$|\.{0,2}\/[a-z]+\/|https?:)/,
  /^(?:your|my|the|some|insert|enter)[-_ ]?(?:\w+[-_ ])?(?:api|key|token|secret|pass)[a-z_ -]*$|x{6}/,
  /^(?:undefined|null|none|nil|true|false|required|optional|string|text|empty|invalid|incorrect|expired|missing|denied)$/,
  /^(?:pass(?:word|wd)?|pwd|secret|token|yes|no|not|reset|change|forgot|error|hidden|redacted)$/,
  // Code that reads a secret from elsewhere
  /^[a-z_]+(?:\.[a-z_]+)*[([]|^[a-z_]+(?:\.[a-z_]+)+$/,
)
const CONSTANT_NAME = /^[A-Z]+(?:_[A-Z\d]+)+$/
/** Names that follow "password" in questions about passwords. */
export const TECHNICAL_TERM =
  /^(?:(?:sha|md|aes|rsa|base|utf|pbkdf|argon|oauth|wpa|win(?:dows)?|ios|macos|android|iso|ubuntu|iphone|office|rhel|centos|mysql|php|python|pkcs|ora|fido|v)[-#]?\d[\d.a-z-]{0,8}(?<![a-z]{4}|\d{5})|0x[\da-f]+|(?:19|20)\d\d|\d+(?:\.\d+)+|\d+-?(?:bits?|digits?|char\w*))$/i

export const isPlaceholder = (value: string) => PLACEHOLDER.test(value) || CONSTANT_NAME.test(value)
