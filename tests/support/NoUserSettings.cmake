# CTest reads this, so that a developer's own settings reach no test.
set(ENV{ORIBIRC} none)
unset(ENV{ORIBI_FLAGS})
