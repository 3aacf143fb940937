// This is apart from format.ts so that only the pages that show numbers load the numbering plans.
import { getCountryCallingCode, isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js'
import { session } from '@/session'

/**
 * Writes a number of the merchant's own region as people do there: +8613800138000 as 138 0013 8000, and a masked one
 * as 138 **** 8000. Any other number or address stays as it is.
 */
export function localPhone(number: string): string {
  const region = session.value?.merchant?.region ?? ''
  if (!isSupportedCountry(region) || !/^\+[\d*]+$/.test(number)) return number
  const parsed = parsePhoneNumberFromString(number.replaceAll('*', '0'))
  if (parsed?.countryCallingCode !== getCountryCallingCode(region) || !parsed.isPossible()) return number

  // Where the local form changes the digits, and does more than group them, a mask could not be put back.
  const local = parsed.formatNational()
  const digits = [...number.slice(`+${parsed.countryCallingCode}`.length)]
  const localDigits = local.replaceAll(/\D/g, '')
  if (!localDigits.endsWith(digits.join('').replaceAll('*', '0'))) return number
  const shown = [...localDigits.slice(0, -digits.length), ...digits]
  return local.replaceAll(/\d/g, () => shown.shift() ?? '')
}
