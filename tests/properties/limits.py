"""A check that each argument is accepted up to its stated limit, and refused just past it."""

import warnings


def is_refused(call, value):
    """By a message of the package's own: an error from deep inside NumPy names no cause."""
    try:
        with warnings.catch_warnings(action="ignore"):
            call(value)
    except ValueError as error:
        last = error.__traceback__
        while last.tb_next:
            last = last.tb_next
        code = last.tb_frame.f_code
        if "numerics" not in code.co_filename or "ValueError" not in code.co_names:
            raise
        return True
    return False


def check_limits(call, accepted, refused):
    for value in accepted:
        assert not is_refused(call, value), f"{value!r} is refused"
    for value in refused:
        assert is_refused(call, value), f"{value!r} is accepted"
