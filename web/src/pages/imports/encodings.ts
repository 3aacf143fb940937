/** The encodings that Excel saves a plain CSV file in. Each is labelled in its own script, as people know it. */
export const legacyEncodings = {
  gbk: 'gbk (简体中文)',
  big5: 'big5 (繁體中文)',
  shift_jis: 'shift_jis (日本語)',
  'euc-kr': 'euc-kr (한국어)',
  'windows-1252': 'windows-1252 (English, Deutsch…)',
  'windows-1250': 'windows-1250 (Polski, Čeština…)',
  'windows-1251': 'windows-1251 (Русский…)',
  'windows-1253': 'windows-1253 (Ελληνικά)',
  'windows-1254': 'windows-1254 (Türkçe)',
  'windows-1255': 'windows-1255 (עברית)',
  'windows-1256': 'windows-1256 (العربية)',
  'windows-1257': 'windows-1257 (Lietuvių, Eesti…)',
  'windows-1258': 'windows-1258 (Tiếng Việt)',
  'windows-874': 'windows-874 (ไทย)',
}
