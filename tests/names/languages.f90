! SPDX-License-Identifier: GPL-2.0-only
! Each kind of array that Fortran has.
module tally
  type cell
    integer(8) :: hits, misses
    real :: weights(-1:1)
  end type
  integer(8) :: grid(3, 0:1)
  type(cell) :: cells(0:3)
  integer(8), allocatable :: grown(:, :)
  type(cell), allocatable :: grown_cells(:)
  character(len=12) :: title
end module

subroutine by_allocatable(i)
  use tally
  !$omp atomic
  grown(1, i) = grown(1, i) + 1
end subroutine

subroutine by_allocatable_cells(i)
  use tally
  !$omp atomic
  grown_cells(i)%misses = grown_cells(i)%misses + 1
end subroutine

subroutine by_assumed_shape(shaped, i)
  integer(8) :: shaped(:, :)
  !$omp atomic
  shaped(1, i) = shaped(1, i) + 1
end subroutine

subroutine by_explicit_shape(square, n, i)
  integer(8) :: square(n, n)
  !$omp atomic
  square(1, i) = square(1, i) + 1
end subroutine

subroutine by_common()
  integer(8) :: first, rest(2)
  common /block/ first, rest
  !$omp atomic
  rest(2) = rest(2) + 1
end subroutine

program regions
  use omp_lib
  integer(8) :: mine(2)
  !$omp parallel private(me)
  me = omp_get_thread_num() + 1
  !$omp atomic
  mine(me) = mine(me) + 1
  !$omp end parallel
end program
