import { IsEmail, validateSync } from "class-validator";

class Member {
  email = "none";
}

export function checkMember(sc) {
  sc.setup(() => IsEmail()(Member.prototype, "email"));
  return () => validateSync(new Member()).map(error => error.constraints);
}
