# CPack reads this. Only distributed training loads the MPI module, so the .deb suggests MPI and does not depend on it.
find_program(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps)
if(SHLIBDEPS_EXECUTABLE)
  set(SHLIBDEPS_EXECUTABLE ${SHLIBDEPS_EXECUTABLE} -xlibopenmpi3 -xlibopenmpi3t64 -xlibopenmpi40)
endif()
