/** What describes the machine and its user, and holds no secret. */
export const BASIC_VARIABLE: RegExp =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TEMP|TMP|(LD|DYLD)_LIBRARY_PATH|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE)$/i;
