! libreconstruct for Fortran. reconstruct.h documents each function.
!
! The axes are the array's own: field(i, j, k) has shape(1) cells along i, over box(1). Grids are
! borrowed, so an input must be contiguous, have the target attribute, and outlive the last solve.
module reconstruct
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: rec_solver, rec_create, rec_destroy, rec_set, rec_set_power_table, rec_set_power_law, &
            rec_set_power_auto, rec_set_sigma_auto, rec_set_grid, rec_set_uniform, rec_plan, &
            rec_solve, rec_simulate, rec_sample, rec_get_grid, rec_report, rec_report_text, rec_error

  integer, parameter, public :: REC_OK = 0, REC_SYSTEM_FAILURE = 1, REC_BAD_INPUT = 2, &
                                REC_STOPPED_EARLY = 3, REC_NO_MEMORY = 4

  ! `handle` is the C library's rec_solver, for functions that have no wrapper here.
  type :: rec_solver
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int64_t), allocatable :: shape(:)
  end type

  interface rec_set
    module procedure set_text, set_real, set_integer
  end interface
  interface rec_set_grid
    module procedure set_doubles, set_floats, set_bytes, set_integers
  end interface
  interface rec_get_grid
    module procedure get_doubles, get_floats
  end interface

  abstract interface
    integer(c_int) function c_run(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_named_number(handle, name, number) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char) :: name(*)
      real(c_double), value :: number
    end function
    integer(c_int) function c_grid(handle, name, values, element, strides) bind(c)
      import
      type(c_ptr), value :: handle, values
      character(kind=c_char) :: name(*)
      integer(c_int), value :: element
      integer(c_int64_t) :: strides(*)
    end function
  end interface
  procedure(c_run), bind(c, name='rec_solve') :: c_solve
  procedure(c_run), bind(c, name='rec_simulate') :: c_simulate
  procedure(c_run), bind(c, name='rec_sample') :: c_sample
  procedure(c_run), bind(c, name='rec_set_power_auto') :: c_set_power_auto
  procedure(c_run), bind(c, name='rec_set_sigma_auto') :: c_set_sigma_auto
  procedure(c_named_number), bind(c, name='rec_set_number') :: c_set_number
  procedure(c_named_number), bind(c, name='rec_set_uniform') :: c_set_uniform
  procedure(c_grid), bind(c, name='rec_set_grid') :: c_set_grid
  procedure(c_grid), bind(c, name='rec_get_grid') :: c_get_grid

  interface
    integer(c_int) function c_create(handle, ndim, shape, box) bind(c, name='rec_create')
      import
      type(c_ptr) :: handle
      integer(c_int), value :: ndim
      integer(c_int64_t) :: shape(*)
      real(c_double) :: box(*)
    end function
    subroutine c_destroy(handle) bind(c, name='rec_destroy')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_set(handle, name, text) bind(c, name='rec_set')
      import
      type(c_ptr), value :: handle
      character(kind=c_char) :: name(*), text(*)
    end function
    integer(c_int) function c_set_table(handle, rows, k, power) bind(c, name='rec_set_power_table')
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), value :: rows
      real(c_double) :: k(*), power(*)
    end function
    integer(c_int) function c_set_law(handle, amplitude, slope) bind(c, name='rec_set_power_law')
      import
      type(c_ptr), value :: handle
      real(c_double), value :: amplitude, slope
    end function
    integer(c_int) function c_plan(handle, bytes) bind(c, name='rec_plan')
      import
      type(c_ptr), value :: handle
      integer(c_int64_t) :: bytes
    end function
    real(c_double) function c_report(handle, name) bind(c, name='rec_report')
      import
      type(c_ptr), value :: handle
      character(kind=c_char) :: name(*)
    end function
    type(c_ptr) function c_report_text(handle, name) bind(c, name='rec_report_text')
      import
      type(c_ptr), value :: handle
      character(kind=c_char) :: name(*)
    end function
    type(c_ptr) function c_error() bind(c, name='rec_error')
      import
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

  ! Why this module refused its last call, when the C library was never asked.
  character(:), allocatable :: own_error

contains

  integer function passed_on(status)
    integer(c_int), intent(in) :: status
    if (status /= REC_OK .and. allocated(own_error)) deallocate (own_error)
    passed_on = status
  end function

  integer function refused(reason)
    character(*), intent(in) :: reason
    own_error = reason
    refused = REC_BAD_INPUT
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function

  function rec_error() result(text)
    character(:), allocatable :: text
    text = from_c(c_error())
    if (allocated(own_error)) text = own_error
  end function

  integer function rec_create(solver, shape, box)
    type(rec_solver), intent(out) :: solver
    integer, intent(in) :: shape(:)
    real(c_double), intent(in) :: box(:)
    solver%shape = shape
    if (size(box) /= size(shape)) then
      rec_create = refused('the box and the shape differ in length; give a side for each axis')
    else
      rec_create = passed_on(c_create(solver%handle, size(shape), solver%shape, box))
    end if
  end function

  subroutine rec_destroy(solver)
    type(rec_solver), intent(inout) :: solver
    call c_destroy(solver%handle)
    solver = rec_solver()
  end subroutine

  integer function set_text(solver, name, text)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name, text
    set_text = passed_on(c_set(solver%handle, trim(name)//c_null_char, trim(text)//c_null_char))
  end function

  integer function set_real(solver, name, number)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    set_real = passed_on(c_set_number(solver%handle, trim(name)//c_null_char, number))
  end function

  integer function set_integer(solver, name, number)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    integer, intent(in) :: number
    set_integer = set_real(solver, name, real(number, c_double))
  end function

  integer function rec_set_uniform(solver, name, number)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    rec_set_uniform = passed_on(c_set_uniform(solver%handle, trim(name)//c_null_char, number))
  end function

  integer function rec_set_power_table(solver, k, power) result(status)
    type(rec_solver), intent(in) :: solver
    real(c_double), intent(in) :: k(:), power(:)
    if (size(k) /= size(power)) then
      status = refused('k and P differ in length; give a P for each k')
    else
      status = passed_on(c_set_table(solver%handle, size(k, kind=c_int64_t), k, power))
    end if
  end function

  integer function rec_set_power_law(solver, amplitude, slope)
    type(rec_solver), intent(in) :: solver
    real(c_double), intent(in) :: amplitude, slope
    rec_set_power_law = passed_on(c_set_law(solver%handle, amplitude, slope))
  end function

  ! Passes a column-major array to c_set_grid or c_get_grid.
  integer function pass_grid(c_function, solver, name, array, element, bytes) result(status)
    procedure(c_grid) :: c_function
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    type(*), target :: array(..)
    integer, intent(in) :: element, bytes
    integer :: axis
    logical :: fits
    fits = allocated(solver%shape) .and. is_contiguous(array)
    if (fits) fits = rank(array) == size(solver%shape)
    if (fits) fits = all(shape(array) == solver%shape)
    if (.not. fits) then
      status = refused(trim(name)//' does not fit; pass a contiguous array of the solver''s shape')
      return
    end if
    status = passed_on(c_function(solver%handle, trim(name)//c_null_char, c_loc(array), element, &
                                  [(bytes*product(solver%shape(:axis - 1)), axis=1, rank(array))]))
  end function

  integer function set_doubles(solver, name, array)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), target, intent(in) :: array(..)
    set_doubles = pass_grid(c_set_grid, solver, name, array, 0, 8)
  end function

  integer function set_floats(solver, name, array)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_float), target, intent(in) :: array(..)
    set_floats = pass_grid(c_set_grid, solver, name, array, 1, 4)
  end function

  integer function set_bytes(solver, name, array)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    integer(c_int8_t), target, intent(in) :: array(..)
    set_bytes = pass_grid(c_set_grid, solver, name, array, 2, 1)
  end function

  integer function set_integers(solver, name, array)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    integer(c_int32_t), target, intent(in) :: array(..)
    set_integers = pass_grid(c_set_grid, solver, name, array, 3, 4)
  end function

  integer function get_doubles(solver, name, array)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), target, intent(inout) :: array(..)
    get_doubles = pass_grid(c_get_grid, solver, name, array, 0, 8)
  end function

  integer function get_floats(solver, name, array)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_float), target, intent(inout) :: array(..)
    get_floats = pass_grid(c_get_grid, solver, name, array, 1, 4)
  end function

  integer function rec_set_power_auto(solver)
    type(rec_solver), intent(in) :: solver
    rec_set_power_auto = passed_on(c_set_power_auto(solver%handle))
  end function

  integer function rec_set_sigma_auto(solver)
    type(rec_solver), intent(in) :: solver
    rec_set_sigma_auto = passed_on(c_set_sigma_auto(solver%handle))
  end function

  integer function rec_solve(solver)
    type(rec_solver), intent(in) :: solver
    rec_solve = passed_on(c_solve(solver%handle))
  end function

  integer function rec_simulate(solver)
    type(rec_solver), intent(in) :: solver
    rec_simulate = passed_on(c_simulate(solver%handle))
  end function

  integer function rec_sample(solver)
    type(rec_solver), intent(in) :: solver
    rec_sample = passed_on(c_sample(solver%handle))
  end function

  integer function rec_plan(solver, bytes)
    type(rec_solver), intent(in) :: solver
    integer(c_int64_t), intent(out) :: bytes
    rec_plan = passed_on(c_plan(solver%handle, bytes))
  end function

  real(c_double) function rec_report(solver, name)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    rec_report = c_report(solver%handle, trim(name)//c_null_char)
  end function

  function rec_report_text(solver, name) result(text)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    character(:), allocatable :: text
    text = from_c(c_report_text(solver%handle, trim(name)//c_null_char))
  end function

end module
