! SPDX-License-Identifier: GPL-2.0-only
! The accesses are in OpenMP's runtime.
module tally
  use omp_lib
  integer(omp_lock_kind), bind(c, name="shared") :: shared
contains
  subroutine count()
    call omp_set_lock(shared) ! own: count
    call omp_unset_lock(shared) ! own: count
  end subroutine
end module

program locks
  use tally
  call omp_init_lock(shared)
  do i = 1, 25000000
    call count()
  end do
end program
