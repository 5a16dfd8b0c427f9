"""Single sign-on: the account, and the roles, of someone whom the provider has vouched for."""

from console.access import links
from console.access.actors import SYSTEM, Role
from console.access.models import User
from console.access.provider import INVITED, Claims, Provider, names_in
from console.common.changes import change
from console.common.errors import Conflict, Forbidden, NotFound

_ASK_FOR_A_LINK = "Ask an admin for a link that connects"


def sign_on(provider: Provider, claims: Claims, link: tuple[str, str] | None = None) -> User:
    """`claims` are verified. `link` is the id and token of an admin's link to an account."""
    grants, identity = provider.grants(claims), claims["sub"]
    roles = [role.value for role in Role if role in grants]
    with change(SYSTEM, "Single sign-on") as writing:
        user = User.objects.filter(issuer=provider.issuer, identity=identity).first()
        if user and user.retired:
            raise Forbidden("Your account is disabled. An admin can enable it.")
        if not roles and (link or not user):
            raise _no_role(provider, claims)
        if link:
            user = _linked(link, user, roles)
        elif user is None:
            user = _newcomer(names_in(claims) or [identity], grants)
        if link or not (roles and user.version):
            # Sessions and links are signed with the password, so this ends them too.
            user.set_unusable_password()
        writing.write(user, {"issuer": provider.issuer, "identity": identity, "roles": roles})
        user.save(update_fields=["password"])
    # Outside the change, so that the loss of their roles is kept.
    if not roles:
        raise _no_role(provider, claims)
    return user


def held_back() -> list[User]:
    """Those whom a new account under another name would free of a limit, or of being disabled."""
    unconnected = (user for user in User.objects.order_by("username") if not user.signs_on)
    return [user for user in unconnected if user.retired or user.scope or user.tree_locked]


def _no_role(provider: Provider, claims: Claims) -> Forbidden:
    unsent = "".join(f" It sent no “{name}” claim." for name in provider.missing(claims))
    return Forbidden(f"Your provider gives you no role here.{unsent} Ask whoever runs it.")


def _newcomer(offered: list[str], grants: set[str]) -> User:
    if INVITED in grants:
        raise Forbidden(f"You need an invitation. {_ASK_FOR_A_LINK} you to an account.")
    names = [User.normalize_username(name)[:150] for name in offered]
    for name in names:
        if name.casefold() == SYSTEM.name or User.objects.filter(username__iexact=name).exists():
            raise Conflict(f"The name {name} is taken. {_ASK_FOR_A_LINK} you to an account.")
    return User(username=names[0])


def _linked(link: tuple[str, str], known: User | None, roles: list[str]) -> User:
    if (user := links.invited(*link)) is None:
        raise NotFound(links.SPENT)
    if known and known != user:
        raise Conflict(f"You already sign in as {known}. An admin can disconnect that account.")
    if Role.ADMIN not in roles and _admins() == [user]:
        raise Conflict(
            f"{user} is the only admin, and your provider does not make you one. "
            "Check CONTEXTDESK_OIDC_ROLES."
        )
    return user


def _admins() -> list[User]:
    enabled = User.objects.filter(retired=False)
    return [user for user in enabled if Role.ADMIN in user.roles and not user.scope]
