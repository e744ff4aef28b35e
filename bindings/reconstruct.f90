! libreconstruct for Fortran. reconstruct.h documents each function.
!
! The axes are the array's own: field(i, j, k) has shape(1) cells along i, over box(1). Grids are
! borrowed, so an input must be contiguous, have the target attribute, and outlive the last solve.
!
! The axes of a point-spread function, of a wave vector, and of the components of a gradient or a
! velocity are in that same order. For shear and polarisation, x is the last of them. Several fields
! or components lie along one more axis, after those. Sets, and the numbers in names such as
! 'data[0]', count from 0, as the library's columns do.
!
! Points follow the same order: 'coordinate[0]' and the first number of the origin and of the observer
! lie along i. A tangent plane is field(north, east), and comoving space is field(z, y, x). What has an
! element for each row is array(rows), or array(rows, components).
module reconstruct
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: rec_solver, rec_create, rec_destroy, rec_set, rec_set_power_table, rec_set_power_law, &
            rec_set_power_auto, rec_set_sigma_auto, rec_set_grid, rec_set_uniform, rec_plan, &
            rec_solve, rec_simulate, rec_sample, rec_get_grid, rec_report, rec_report_text, rec_error
  public :: rec_select_set, rec_components, rec_set_cross_power_table, rec_set_psf, &
            rec_set_multiplier, rec_multiplier, rec_set_operator, rec_linear_map, rec_column, rec_note
  public :: rec_create_for_points, rec_set_points, rec_set_point_column, rec_choose_grid, &
            rec_device_plan, rec_plan_device

  integer, parameter, public :: REC_OK = 0, REC_SYSTEM_FAILURE = 1, REC_BAD_INPUT = 2, &
                                REC_STOPPED_EARLY = 3, REC_NO_MEMORY = 4
  integer, parameter, public :: REC_MOST_SETS = 8, REC_MOST_FIELDS = 8

  character(*), parameter :: tables(4) = [character(9) :: 'points', 'catalogue', 'randoms', 'predict']
  character(*), parameter :: among_data(6) = [character(8) :: 'data', 'sigma', 'variance', &
                                              'exposure', 'mask', 'residual']

  ! Your own functions return REC_OK, or a status that ends the call in progress.
  abstract interface
    ! Sets factor(component, i) for the wave vectors k(axis, i).
    integer function rec_multiplier(k, factor)
      import
      real(c_double), intent(in) :: k(:, :)
      complex(c_double_complex), intent(out) :: factor(:, :)
    end function
    ! The cells, with any padding, are in array element order.
    integer function rec_linear_map(from, to)
      import
      real(c_double), intent(in) :: from(:)
      real(c_double), intent(out) :: to(:)
    end function
  end interface

  type, bind(c) :: rec_device_plan
    integer(c_int64_t) :: bytes = 0, least_bytes = 0, streamed_bytes = 0, batches = 0
    integer(c_int) :: work_area_is_estimate = 0
    integer(c_int64_t) :: point_bytes = 0
  end type

  ! Those of one data set, with the sizes of their arguments.
  type :: own_functions
    procedure(rec_multiplier), pointer, nopass :: multiplier => null()
    procedure(rec_linear_map), pointer, nopass :: forward => null(), adjoint => null()
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int64_t) :: shape(3) = 0, length = 0
    integer :: ndim = 0, components = 1
  end type

  ! `handle` is the C library's rec_solver, for functions that have no wrapper here. `origin` is
  ! allocated by rec_choose_grid.
  type :: rec_solver
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int64_t), allocatable :: shape(:)
    real(c_double), allocatable :: box(:), origin(:)
    integer, private :: selected = 0
    integer(c_int64_t), private :: rows(size(tables), 0:REC_MOST_SETS - 1) = 0
    type(own_functions), pointer, private :: sets(:) => null()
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
  interface rec_set_point_column
    module procedure set_double_column, set_float_column, set_integer_column
  end interface
  interface rec_set_psf
    module procedure set_psf_2d, set_psf_3d, remove_psf
  end interface

  abstract interface
    integer(c_int) function c_run(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_named_number(handle, name, number) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end function
    integer(c_int) function c_grid(handle, name, values, element, strides) bind(c)
      import
      type(c_ptr), value :: handle, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: element
      integer(c_int64_t), intent(in) :: strides(*)
    end function
    type(c_ptr) function c_named_text(handle, name) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface
  procedure(c_run), bind(c, name='rec_solve') :: c_solve
  procedure(c_run), bind(c, name='rec_simulate') :: c_simulate
  procedure(c_run), bind(c, name='rec_sample') :: c_sample
  procedure(c_run), bind(c, name='rec_components') :: c_components
  procedure(c_run), bind(c, name='rec_set_power_auto') :: c_set_power_auto
  procedure(c_run), bind(c, name='rec_set_sigma_auto') :: c_set_sigma_auto
  procedure(c_named_number), bind(c, name='rec_set_number') :: c_set_number
  procedure(c_named_number), bind(c, name='rec_set_uniform') :: c_set_uniform
  procedure(c_grid), bind(c, name='rec_set_grid') :: c_set_grid
  procedure(c_grid), bind(c, name='rec_get_grid') :: c_get_grid
  procedure(c_named_text), bind(c, name='rec_get') :: c_get
  procedure(c_named_text), bind(c, name='rec_report_text') :: c_report_text

  interface
    integer(c_int) function c_create(handle, ndim, shape, box) bind(c, name='rec_create')
      import
      type(c_ptr) :: handle
      integer(c_int), value :: ndim
      integer(c_int64_t), intent(in) :: shape(*)
      real(c_double), intent(in) :: box(*)
    end function
    integer(c_int) function c_create_for_points(handle, ndim) bind(c, name='rec_create_for_points')
      import
      type(c_ptr) :: handle
      integer(c_int), value :: ndim
    end function
    integer(c_int) function c_set_points(handle, table, rows) bind(c, name='rec_set_points')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: table(*)
      integer(c_int64_t), value :: rows
    end function
    integer(c_int) function c_set_point_column(handle, table, column, values, element, stride) &
      bind(c, name='rec_set_point_column')
      import
      type(c_ptr), value :: handle, values, stride
      character(kind=c_char), intent(in) :: table(*), column(*)
      integer(c_int), value :: element
    end function
    integer(c_int) function c_choose_grid(handle, shape, box, origin) bind(c, name='rec_choose_grid')
      import
      type(c_ptr), value :: handle
      integer(c_int64_t) :: shape(*)
      real(c_double) :: box(*), origin(*)
    end function
    type(c_ptr) function c_plan_device(handle) bind(c, name='rec_plan_device')
      import
      type(c_ptr), value :: handle
    end function
    subroutine c_destroy(handle) bind(c, name='rec_destroy')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_set(handle, name, text) bind(c, name='rec_set')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*), text(*)
    end function
    integer(c_int) function c_set_table(handle, rows, k, power) bind(c, name='rec_set_power_table')
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), value :: rows
      real(c_double), intent(in) :: k(*), power(*)
    end function
    integer(c_int) function c_set_cross_table(handle, fields, rows, k, power) &
      bind(c, name='rec_set_cross_power_table')
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: fields
      integer(c_int64_t), value :: rows
      real(c_double), intent(in) :: k(*), power(*)
    end function
    integer(c_int) function c_select_set(handle, number) bind(c, name='rec_select_set')
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: number
    end function
    integer(c_int) function c_set_psf(handle, shape, values) bind(c, name='rec_set_psf')
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), intent(in), optional :: shape(*)
      real(c_double), intent(in), optional :: values(*)
    end function
    integer(c_int) function c_set_multiplier(handle, components, multiplier, context) &
      bind(c, name='rec_set_multiplier')
      import
      type(c_ptr), value :: handle, context
      integer(c_int), value :: components
      type(c_funptr), value :: multiplier
    end function
    integer(c_int) function c_set_operator(handle, length, forward, adjoint, context) &
      bind(c, name='rec_set_operator')
      import
      type(c_ptr), value :: handle, context
      integer(c_int64_t), value :: length
      type(c_funptr), value :: forward, adjoint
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
      character(kind=c_char), intent(in) :: name(*)
    end function
    type(c_ptr) function c_column(handle, name, rows) bind(c, name='rec_column')
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t) :: rows
    end function
    type(c_ptr) function c_note(handle, number) bind(c, name='rec_note')
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: number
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
    solver%box = box
    if (size(box) /= size(shape)) then
      rec_create = refused('the box and the shape differ in length; give a side for each axis')
    else
      rec_create = passed_on(c_create(solver%handle, size(shape), solver%shape, box))
    end if
  end function

  ! The shape and the box are 0 until rec_choose_grid.
  integer function rec_create_for_points(solver, ndim)
    type(rec_solver), intent(out) :: solver
    integer, intent(in) :: ndim
    allocate (solver%shape(ndim), source=0_c_int64_t)
    allocate (solver%box(ndim), source=0d0)
    rec_create_for_points = passed_on(c_create_for_points(solver%handle, ndim))
  end function

  subroutine rec_destroy(solver)
    type(rec_solver), intent(inout) :: solver
    call c_destroy(solver%handle)
    if (associated(solver%sets)) deallocate (solver%sets)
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

  ! power(row, :) holds P11, P12, ..., P22, ... at k(row).
  integer function rec_set_cross_power_table(solver, k, power) result(status)
    type(rec_solver), intent(in) :: solver
    real(c_double), intent(in) :: k(:), power(:, :)
    integer :: fields
    fields = int(sqrt(2d0*size(power, 2)))
    if (size(power, 1) /= size(k) .or. 2*size(power, 2) /= fields*(fields + 1)) then
      status = refused('the spectra do not fit; for K fields give power(size(k), K*(K + 1)/2)')
    else
      status = passed_on(c_set_cross_table(solver%handle, fields, size(k, kind=c_int64_t), k, &
                                           transpose(power)))
    end if
  end function

  integer function rec_select_set(solver, number)
    type(rec_solver), intent(inout) :: solver
    integer, intent(in) :: number
    rec_select_set = passed_on(c_select_set(solver%handle, number))
    if (rec_select_set == REC_OK) solver%selected = number
  end function

  integer function rec_components(solver)
    type(rec_solver), intent(in) :: solver
    rec_components = c_components(solver%handle)
  end function

  ! From column-major order to C's; with the sides reversed, back again.
  function in_c_order(values, sides) result(reordered)
    real(c_double), intent(in) :: values(*)
    integer(c_int64_t), intent(in) :: sides(:)
    real(c_double), allocatable :: reordered(:)
    integer(c_int64_t) :: reversed(3)
    reversed = 1
    reversed(4 - size(sides):) = sides(size(sides):1:-1)
    reordered = [reshape(values(:product(sides)), reversed, order=[3, 2, 1])]
  end function

  integer function set_psf(solver, sides, psf) result(status)
    type(rec_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: sides(:)
    real(c_double), intent(in) :: psf(*)
    logical :: fits
    fits = allocated(solver%shape)
    if (fits) fits = size(sides) == size(solver%shape)
    if (fits) then
      status = passed_on(c_set_psf(solver%handle, sides, in_c_order(psf, sides)))
    else
      status = refused('the point-spread function does not fit; give it the solver''s rank')
    end if
  end function

  ! Its centre is at shape(psf)/2 + 1.
  integer function set_psf_2d(solver, psf)
    type(rec_solver), intent(in) :: solver
    real(c_double), intent(in) :: psf(:, :)
    set_psf_2d = set_psf(solver, shape(psf, c_int64_t), psf)
  end function

  integer function set_psf_3d(solver, psf)
    type(rec_solver), intent(in) :: solver
    real(c_double), intent(in) :: psf(:, :, :)
    set_psf_3d = set_psf(solver, shape(psf, c_int64_t), psf)
  end function

  integer function remove_psf(solver)
    type(rec_solver), intent(in) :: solver
    remove_psf = passed_on(c_set_psf(solver%handle))
  end function

  function of_selected_set(solver) result(own)
    type(rec_solver), intent(inout) :: solver
    type(own_functions), pointer :: own
    if (.not. associated(solver%sets)) allocate (solver%sets(0:REC_MOST_SETS - 1))
    own => solver%sets(solver%selected)
    own%handle = solver%handle
    if (.not. c_associated(solver%handle)) return
    own%ndim = size(solver%shape)
    own%shape(:own%ndim) = solver%shape
  end function

  integer(c_int) function call_multiplier(context, count, k, factor) bind(c, name='')
    type(c_ptr), value :: context, k, factor
    integer(c_int64_t), value :: count
    type(own_functions), pointer :: own
    real(c_double), pointer :: vectors(:, :)
    complex(c_double_complex), pointer :: factors(:, :)
    call c_f_pointer(context, own)
    call c_f_pointer(k, vectors, [int(own%ndim, c_int64_t), count])
    call c_f_pointer(factor, factors, [int(own%components, c_int64_t), count])
    call_multiplier = own%multiplier(vectors, factors)
  end function

  ! Without the last two arguments, removes it.
  integer function rec_set_multiplier(solver, components, multiplier) result(status)
    type(rec_solver), intent(inout) :: solver
    integer, intent(in), optional :: components
    procedure(rec_multiplier), optional :: multiplier
    type(own_functions), pointer :: own
    own => of_selected_set(solver)
    if (present(components) .neqv. present(multiplier)) then
      status = refused('a multiplier needs its components and its function; give both, or neither')
    else if (present(multiplier)) then
      status = passed_on(c_set_multiplier(solver%handle, components, c_funloc(call_multiplier), &
                                          c_loc(own)))
      if (status == REC_OK) own%multiplier => multiplier
      if (status == REC_OK) own%components = components
    else
      status = passed_on(c_set_multiplier(solver%handle, 1, c_null_funptr, c_null_ptr))
    end if
  end function

  ! The option holds one count, or one for each axis. A caller's operator is never padded unasked.
  function padded_shape(own) result(sides)
    type(own_functions), intent(in) :: own
    integer(c_int64_t) :: sides(own%ndim)
    real(c_double) :: padding(own%ndim)
    character(:), allocatable :: counts
    counts = repeat(from_c(c_get(own%handle, 'pad'//c_null_char))//',', size(padding))
    padding = 0
    if (index(counts, 'auto') == 0) read (counts, *) padding
    sides = own%shape(:own%ndim) + nint(padding, c_int64_t)
  end function

  integer(c_int) function call_forward(context, cells, data) bind(c, name='')
    type(c_ptr), value :: context
    real(c_double), intent(in) :: cells(*)
    real(c_double), intent(out) :: data(*)
    type(own_functions), pointer :: own
    integer(c_int64_t), allocatable :: sides(:)
    call c_f_pointer(context, own)
    allocate (sides, source=padded_shape(own))
    call_forward = own%forward(in_c_order(cells, sides(size(sides):1:-1)), data(:own%length))
  end function

  integer(c_int) function call_adjoint(context, data, cells) bind(c, name='')
    type(c_ptr), value :: context
    real(c_double), intent(in) :: data(*)
    real(c_double), intent(out) :: cells(*)
    type(own_functions), pointer :: own
    integer(c_int64_t), allocatable :: sides(:)
    call c_f_pointer(context, own)
    allocate (sides, source=padded_shape(own))
    call_adjoint = own%adjoint(data(:own%length), cells(:product(sides)))
    cells(:product(sides)) = in_c_order(cells, sides)
  end function

  ! Its data, noise and mask are then arrays of `length` elements, in any shape. Without the last
  ! three arguments, removes it.
  integer function rec_set_operator(solver, length, forward, adjoint) result(status)
    type(rec_solver), intent(inout) :: solver
    integer, intent(in), optional :: length
    procedure(rec_linear_map), optional :: forward, adjoint
    type(own_functions), pointer :: own
    own => of_selected_set(solver)
    if (present(length) .and. present(forward) .and. present(adjoint)) then
      status = passed_on(c_set_operator(solver%handle, int(length, c_int64_t), &
                                        c_funloc(call_forward), c_funloc(call_adjoint), c_loc(own)))
      if (status /= REC_OK) return
      own%forward => forward
      own%adjoint => adjoint
      own%length = length
    else if (present(length) .or. present(forward) .or. present(adjoint)) then
      status = refused('an operator needs its length and both functions; give all three, or none')
    else
      status = passed_on(c_set_operator(solver%handle, 0_c_int64_t, c_null_funptr, c_null_funptr, &
                                        c_null_ptr))
      own%length = 0
    end if
  end function

  integer function rec_set_points(solver, table, rows) result(status)
    type(rec_solver), intent(inout) :: solver
    character(*), intent(in) :: table
    integer, intent(in) :: rows
    status = passed_on(c_set_points(solver%handle, trim(table)//c_null_char, int(rows, c_int64_t)))
    where (tables == table .and. status == REC_OK) solver%rows(:, solver%selected) = rows
  end function

  integer(c_int64_t) function rows_in(solver, table)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: table
    rows_in = sum(solver%rows(:, solver%selected), mask=tables == table)
  end function

  ! The addresses of the first element and the last show any gaps. Those are refused, since gfortran
  ! 12 gives a section such as sites%y the address of the first component of its type.
  integer function pass_column(solver, table, column, rows, ends, element, bytes) result(status)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: table, column
    integer, intent(in) :: rows, element, bytes
    type(c_ptr), intent(in) :: ends(2)
    integer(c_intptr_t) :: addresses(2)
    logical :: is_packed
    addresses = transfer(ends, addresses)
    is_packed = addresses(2) - addresses(1) == int(rows - 1, c_intptr_t)*bytes
    if (is_packed .and. rows == rows_in(solver, table)) then
      status = passed_on(c_set_point_column(solver%handle, trim(table)//c_null_char, &
                                            trim(column)//c_null_char, ends(1), element, c_null_ptr))
    else
      status = refused(trim(column)//' does not fit; call rec_set_points for '//trim(table)// &
                       ', and pass a contiguous array with an element for each of its rows')
    end if
  end function

  ! A column is a pointer, so that the compiler never passes a copy that does not last.
  integer function set_double_column(solver, table, column, values) result(status)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: table, column
    real(c_double), pointer, intent(in) :: values(:)
    type(c_ptr) :: ends(2)
    ends = c_null_ptr
    if (size(values) > 0) ends = [c_loc(values(lbound(values, 1))), c_loc(values(ubound(values, 1)))]
    status = pass_column(solver, table, column, size(values), ends, 0, 8)
  end function

  integer function set_float_column(solver, table, column, values) result(status)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: table, column
    real(c_float), pointer, intent(in) :: values(:)
    type(c_ptr) :: ends(2)
    ends = c_null_ptr
    if (size(values) > 0) ends = [c_loc(values(lbound(values, 1))), c_loc(values(ubound(values, 1)))]
    status = pass_column(solver, table, column, size(values), ends, 1, 4)
  end function

  integer function set_integer_column(solver, table, column, values) result(status)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: table, column
    integer(c_int32_t), pointer, intent(in) :: values(:)
    type(c_ptr) :: ends(2)
    ends = c_null_ptr
    if (size(values) > 0) ends = [c_loc(values(lbound(values, 1))), c_loc(values(ubound(values, 1)))]
    status = pass_column(solver, table, column, size(values), ends, 3, 4)
  end function

  ! What is left out is chosen. The solver's shape, box and origin then hold the grid.
  integer function rec_choose_grid(solver, shape, box, origin) result(status)
    use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
    type(rec_solver), intent(inout) :: solver
    integer, intent(in), optional :: shape(:)
    real(c_double), intent(in), optional :: box(:), origin(:)
    integer(c_int64_t), allocatable :: cells(:)
    real(c_double), allocatable :: sides(:), corner(:)
    integer :: ndim, axis
    ndim = 0
    if (allocated(solver%shape)) ndim = size(solver%shape)
    allocate (cells(ndim), source=0_c_int64_t)
    allocate (sides(ndim), source=0d0)
    allocate (corner(ndim), source=ieee_value(0d0, ieee_quiet_nan))
    if (present(shape)) cells = shape
    if (present(box)) sides = box
    if (present(origin)) corner = origin
    if (any([size(cells), size(sides), size(corner)] /= ndim)) then
      status = refused('the shape, the box or the origin does not fit; give a number for each axis')
      return
    end if
    status = passed_on(c_choose_grid(solver%handle, cells, sides, corner))
    if (status /= REC_OK) return
    solver%shape = cells
    solver%box = sides
    solver%origin = corner
    if (.not. associated(solver%sets)) return
    do axis = 1, ndim
      solver%sets%shape(axis) = cells(axis)
    end do
  end function

  pure logical function is_among(name, names)
    character(*), intent(in) :: name, names(:)
    is_among = any(names == name(:index(name//'[', '[') - 1))
  end function

  ! Those of a table, if the grid has an element for each row; or else the solver's.
  function sides_of(solver, name) result(sides)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    integer(c_int64_t), allocatable :: sides(:)
    integer(c_int64_t) :: rows
    rows = 0
    if (is_among(name, among_data)) rows = rows_in(solver, 'points')
    if (is_among(name, ['position'])) rows = max(rows_in(solver, 'points'), rows_in(solver, 'catalogue'))
    if (is_among(name, ['predicted    ', 'predicted_std'])) rows = rows_in(solver, 'predict')
    allocate (sides(1), source=rows)
    if (rows == 0 .and. allocated(solver%shape)) sides = solver%shape
  end function

  ! That of the selected set's operator, if the grid is among its data; or 0.
  integer(c_int64_t) function length_of(solver, name)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    length_of = 0
    if (associated(solver%sets) .and. is_among(name, among_data)) &
      length_of = solver%sets(solver%selected)%length
  end function

  ! Passes a column-major array to c_set_grid or c_get_grid, by number if it has one more axis.
  integer function pass_grid(c_function, solver, name, array, element, bytes) result(status)
    procedure(c_grid) :: c_function
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    type(*), target :: array(..)
    integer, intent(in) :: element, bytes
    integer(c_int64_t) :: sides(rank(array))
    integer(c_int64_t), allocatable :: wanted(:), strides(:)
    integer(c_int8_t), pointer :: parts(:, :)
    integer :: axis, part
    logical :: fits
    if (length_of(solver, name) > 0) then
      if (is_contiguous(array) .and. size(array, kind=c_int64_t) == length_of(solver, name)) then
        status = pass(name, c_loc(array), [int(bytes, c_int64_t)])
      else
        status = refused(trim(name)//' does not fit; pass a contiguous array of the operator''s length')
      end if
      return
    end if
    sides = shape(array, c_int64_t)
    allocate (wanted, source=sides_of(solver, name))
    fits = is_contiguous(array) .and. all(sides > 0) .and. any(rank(array) - size(wanted) == [0, 1])
    if (fits) fits = all(sides(:size(wanted)) == wanted)
    if (.not. fits) then
      status = refused(trim(name)//' does not fit; pass a contiguous array of the solver''s shape, '// &
                       'or of a table''s rows, with any fields or components along one more axis')
      return
    end if
    strides = [(bytes*product(wanted(:axis - 1)), axis=1, size(wanted))]
    if (rank(array) == size(wanted)) then
      status = pass(name, c_loc(array), strides)
      return
    end if
    call c_f_pointer(c_loc(array), parts, [bytes*product(wanted), sides(rank(array))])
    do part = 1, size(parts, 2)
      status = pass(numbered(name, part - 1), c_loc(parts(1, part)), strides)
      if (status /= REC_OK) return
    end do
  contains
    integer function pass(whole_name, values, steps)
      character(*), intent(in) :: whole_name
      type(c_ptr), intent(in) :: values
      integer(c_int64_t), intent(in) :: steps(:)
      pass = passed_on(c_function(solver%handle, trim(whole_name)//c_null_char, values, element, steps))
    end function
  end function

  function numbered(name, number) result(text)
    character(*), intent(in) :: name
    integer, intent(in) :: number
    character(len(name) + 12) :: text
    write (text, '(a, "[", i0, "]")') trim(name), number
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

  ! All 0 if the last plan was for the CPU.
  function rec_plan_device(solver) result(plan)
    type(rec_solver), intent(in) :: solver
    type(rec_device_plan) :: plan
    type(rec_device_plan), pointer :: owned
    type(c_ptr) :: address
    address = c_plan_device(solver%handle)
    if (.not. c_associated(address)) return
    call c_f_pointer(address, owned)
    plan = owned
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

  ! Empty if the last solve made none of that name.
  function rec_column(solver, name) result(values)
    type(rec_solver), intent(in) :: solver
    character(*), intent(in) :: name
    real(c_double), allocatable :: values(:)
    real(c_double), pointer :: column(:)
    integer(c_int64_t) :: rows
    type(c_ptr) :: address
    address = c_column(solver%handle, trim(name)//c_null_char, rows)
    allocate (values(0))
    if (.not. c_associated(address)) return
    call c_f_pointer(address, column, [rows])
    values = column
  end function

  ! From 0; empty past the last.
  function rec_note(solver, number) result(text)
    type(rec_solver), intent(in) :: solver
    integer, intent(in) :: number
    character(:), allocatable :: text
    text = from_c(c_note(solver%handle, number))
  end function

end module
