! Responses, data sets, fields and points through the Fortran module. The data are all but free of
! noise, and are made here from a known field, so an axis in the wrong order shows as a wrong
! field.
module instruments
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use reconstruct
  implicit none
  integer, parameter :: nx = 10, ny = 7, nz = 5, padding = 3

contains

  integer function slopes(k, factor)
    real(real64), intent(in) :: k(:, :)
    complex(real64), intent(out) :: factor(:, :)
    factor = cmplx(0, k, real64)
    slopes = REC_OK
  end function

  integer function fails(k, factor)
    real(real64), intent(in) :: k(:, :)
    complex(real64), intent(out) :: factor(:, :)
    factor = k(1, 1)
    fails = REC_NO_MEMORY
  end function

  ! Drops the padding along j, and reverses i.
  integer function mirror(cells, data)
    real(real64), intent(in) :: cells(:)
    real(real64), intent(out) :: data(:)
    real(real64) :: map(nx, ny + padding)
    map = reshape(cells, shape(map))
    data = [map(nx:1:-1, :ny)]
    mirror = REC_OK
  end function

  integer function mirror_back(data, cells)
    real(real64), intent(in) :: data(:)
    real(real64), intent(out) :: cells(:)
    real(real64) :: map(nx, ny + padding)
    map = 0
    map(nx:1:-1, :ny) = reshape(data, [nx, ny])
    cells = [map]
    mirror_back = REC_OK
  end function

end module

program fortran_caller
  use instruments
  implicit none
  real(real64), parameter :: pi = acos(-1d0), box(3) = [2d0, 1.5d0, 1d0]
  real(real64), parameter :: k(2) = 2*pi*[2, 1]/box(:2)
  real(real64) :: phase(nx, ny), truth(nx, ny)
  real(real64), parameter :: origin(2) = [-3d0, 5d0]
  real(real64), target :: centres(nx*ny, 2)
  type(rec_solver) :: solver
  integer :: i, j

  phase = reshape([((k(1)*box(1)*i/nx + k(2)*box(2)*j/ny, i=1, nx), j=1, ny)], shape(phase))
  truth = sin(phase)
  centres = reshape([((origin + box(:2)*([i, j] - 0.5d0)/[nx, ny], i=1, nx), j=1, ny)], &
                    shape(centres), order=[2, 1])
  call deconvolves_a_map()
  call deconvolves_a_cube()
  call integrates_slopes()
  call inverts_shear()
  call takes_an_operator()
  call joins_sets_and_fields()
  call interpolates_points()
  call observes_velocities()
  call counts_a_catalogue()
  call rec_destroy(solver)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == REC_OK) return
    print '(a)', rec_error()
    error stop
  end subroutine

  subroutine start(sides)
    integer, intent(in) :: sides(:)
    call rec_destroy(solver)
    call check(rec_create(solver, sides, box(:size(sides))))
    call expect_little_noise()
  end subroutine

  subroutine expect_little_noise()
    call check(rec_set(solver, 'tolerance', 1d-6))
    call check(rec_set_power_law(solver, 1d0, -2d0))
    call check(rec_set_uniform(solver, 'sigma', 1d-4))
  end subroutine

  subroutine expect_truth(what)
    character(*), intent(in) :: what
    real(real64) :: field(nx, ny)
    call check(rec_solve(solver))
    call check(rec_get_grid(solver, 'field', field))
    if (.not. all(abs(field - truth) < 1d-4)) error stop 'a wrong field from '//what
  end subroutine

  subroutine deconvolves_a_map()
    real(real64), target :: data(nx, ny)
    real(real64) :: psf(4, 3)
    psf = 0
    psf(3, 2) = 3
    psf(1, 3) = 1
    data = (3*truth + cshift(cshift(truth, 2, 1), -1, 2))/4
    call start([nx, ny])
    call check(rec_set_psf(solver, psf))
    call check(rec_set_grid(solver, 'data', data))
    call expect_truth('a blurred map')
    data = truth
    call check(rec_set_psf(solver))
    call expect_truth('a sharp map')
    if (rec_set_psf(solver, spread(psf, 3, 1)) /= REC_BAD_INPUT) error stop 'a wrong rank passed'
  end subroutine

  subroutine deconvolves_a_cube()
    real(real64), target :: data(nx, ny, nz)
    real(real64) :: cube(nx, ny, nz), field(nx, ny, nz), psf(4, 3, 2)
    cube = reshape([(sin(phase + 2*pi*i/nz), i=1, nz)], shape(cube))
    psf = 0
    psf(3, 2, 2) = 3
    psf(4, 1, 1) = 1
    data = (3*cube + cshift(cshift(cshift(cube, -1, 1), 1, 2), 1, 3))/4
    call start([nx, ny, nz])
    call check(rec_set_psf(solver, psf))
    call check(rec_set_grid(solver, 'data', data))
    call check(rec_solve(solver))
    call check(rec_get_grid(solver, 'field', field))
    if (.not. all(abs(field - cube) < 1d-4)) error stop 'a wrong field from a blurred cube'
  end subroutine

  subroutine integrates_slopes()
    real(real64), target :: data(nx, ny, 2)
    data = reshape([k(1)*cos(phase), k(2)*cos(phase)], shape(data))
    call start([nx, ny])
    call check(rec_set(solver, 'response', 'gradient'))
    if (rec_components(solver) /= 2) error stop 'a gradient has two components'
    call check(rec_set_grid(solver, 'data', data))
    call expect_truth('a gradient')
    call check(rec_set(solver, 'response', 'scalar'))
    call check(rec_set_multiplier(solver, 2, slopes))
    call expect_truth('a multiplier')
    call check(rec_set_multiplier(solver, 2, fails))
    if (rec_solve(solver) /= REC_NO_MEMORY) error stop 'a multiplier''s status was lost'
    call check(rec_set_multiplier(solver))
    if (rec_components(solver) /= 1) error stop 'the multiplier remains'
  end subroutine

  ! With x along i, the first component has the other sign.
  subroutine inverts_shear()
    real(real64), target :: g1(nx, ny), g2(nx, ny)
    g1 = truth*(k(1)**2 - k(2)**2)/sum(k**2)
    g2 = truth*2*k(1)*k(2)/sum(k**2)
    call start([nx, ny])
    call check(rec_set(solver, 'response', 'shear'))
    call check(rec_set(solver, 'negate', 1))
    call check(rec_set_power_law(solver, 1d2, -2d0))
    call check(rec_set_grid(solver, 'data[0]', g1))
    call check(rec_set_grid(solver, 'data[1]', g2))
    call expect_truth('shear')
    if (index(rec_note(solver, 0), 'chi2') == 0) error stop 'no note on too large a spectrum'
    if (rec_note(solver, 99) /= '') error stop 'a note past the last'
  end subroutine

  subroutine takes_an_operator()
    real(real64), target :: data(nx*ny)
    data = [truth(nx:1:-1, :)]
    call start([nx, ny])
    call check(rec_set_operator(solver, size(data), mirror, mirror_back))
    call check(rec_set(solver, 'pad', '0,3'))
    call check(rec_set_uniform(solver, 'sigma', 1d-4))
    if (rec_set_grid(solver, 'data', data(2:)) /= REC_BAD_INPUT) error stop 'a wrong length passed'
    call check(rec_set_grid(solver, 'data', data))
    call expect_truth('an operator')
    call check(rec_set_operator(solver))
    if (rec_set_grid(solver, 'data', data) /= REC_BAD_INPUT) error stop 'the operator remains'
  end subroutine

  ! Both sets see the first field, and the second follows from P12 / P11.
  subroutine joins_sets_and_fields()
    real(real64), parameter :: power(2, 3) = reshape([4, 4, -2, -2, 3, 3], [2, 3])
    real(real64), target :: data(nx, ny, 0:1)
    real(real64) :: fields(nx, ny, 2)
    integer :: set
    call start([nx, ny])
    call check(rec_set(solver, 'fields', 2))
    call check(rec_set_cross_power_table(solver, [1d0, 100d0], power))
    do set = 0, 1
      data(:, :, set) = (1 + set)*truth
      call check(rec_select_set(solver, set))
      call check(rec_set(solver, 'mix', '1,0'))
      call check(rec_set(solver, 'bias', 1 + set))
      call check(rec_set_uniform(solver, 'sigma', 1d-4))
      call check(rec_set_grid(solver, 'data', data(:, :, set)))
    end do
    call check(rec_solve(solver))
    call check(rec_get_grid(solver, 'field', fields))
    if (.not. all(abs([fields] - [truth, -truth/2]) < 1d-4)) error stop 'wrong correlated fields'
    if (sum(nint(rec_column(solver, 'component_observed'))) /= size(data)) error stop 'a wrong column'
    if (size(rec_column(solver, 'power')) /= 0) error stop 'a column that was not made'
    if (rec_set_cross_power_table(solver, [1d0, 100d0], transpose(power)) /= REC_BAD_INPUT) &
      error stop 'a transposed table passed'
    if (rec_select_set(solver, 3) /= REC_BAD_INPUT) error stop 'a set was skipped'
  end subroutine

  ! A point at the centre of each cell, in array element order.
  subroutine start_at_centres(table)
    character(*), intent(in) :: table
    call rec_destroy(solver)
    call check(rec_create_for_points(solver, 2))
    call check(rec_set_points(solver, table, nx*ny))
    call check(rec_set_point_column(solver, table, 'coordinate[0]', centres(:, 1)))
    call check(rec_set_point_column(solver, table, 'coordinate[1]', centres(:, 2)))
  end subroutine

  subroutine interpolates_points()
    real(real32), target :: sites(2, 2)
    real(real64), target :: data(nx*ny)
    real(real64) :: predicted(2), position(nx*ny, 2)
    type(rec_device_plan) :: plan
    data = [truth]
    sites(1, :) = real(centres(3, :))
    sites(2, :) = real(sum(centres(nx + 1:nx + 2, :), 1)/2)
    call start_at_centres('points')
    call expect_little_noise()
    call check(rec_set_grid(solver, 'data', data))
    call check(rec_set_points(solver, 'predict', 2))
    call check(rec_set_point_column(solver, 'predict', 'coordinate[0]', sites(:, 1)))
    call check(rec_set_point_column(solver, 'predict', 'coordinate[1]', sites(:, 2)))
    call check(rec_choose_grid(solver, [nx, ny], box(:2), origin))
    call expect_truth('points')
    call check(rec_get_grid(solver, 'predicted', predicted))
    if (.not. all(abs(predicted - [truth(3, 1), sum(truth(:2, 2))/2]) < 1d-4)) error stop 'wrong predictions'
    call check(rec_get_grid(solver, 'position', position))
    if (.not. all(abs(position - centres) < 1d-5)) error stop 'wrong positions'
    plan = rec_plan_device(solver)
    if (plan%point_bytes > plan%bytes) error stop 'a wrong plan'

    if (rec_set_grid(solver, 'data', data(2:)) /= REC_BAD_INPUT) error stop 'too few values passed'
    if (rec_set_point_column(solver, 'predict', 'coordinate[0]', data) /= REC_BAD_INPUT) &
      error stop 'too long a column passed'
    if (rec_set_point_column(solver, 'predict', 'coordinate[0]', sites(1, :)) /= REC_BAD_INPUT) &
      error stop 'a column with gaps passed'
    if (rec_choose_grid(solver, box=box) /= REC_BAD_INPUT) error stop 'too many sides passed'
    call check(rec_choose_grid(solver))
    if (any(solver%origin > centres(1, :) .or. solver%origin + solver%box < centres(nx*ny, :))) &
      error stop 'the chosen box misses points'
  end subroutine

  ! The velocity is i k / k^2 times the field.
  subroutine observes_velocities()
    real(real64), parameter :: observer(2) = [-4d0, 5.5d0]
    real(real64), target :: velocity(nx*ny, 2), radial(nx*ny)
    real(real64) :: away(nx*ny, 2), field(nx, ny)
    velocity = reshape([k(1)*cos(phase), k(2)*cos(phase)], shape(velocity))/sum(k**2)
    away = centres - spread(observer, 1, nx*ny)
    radial = sum(velocity*away, 2)/norm2(away, 2)
    call start_at_centres('points')
    call expect_little_noise()
    call check(rec_set_uniform(solver, 'sigma', 1d-5))
    call check(rec_set(solver, 'response', 'velocity'))
    call check(rec_set_grid(solver, 'data', velocity))
    call check(rec_choose_grid(solver, [nx, ny], box(:2), origin))
    call expect_truth('velocities')
    call check(rec_set(solver, 'observer', '-4,5.5'))
    if (rec_components(solver) /= 1) error stop 'an observer sees one component'
    call check(rec_set_uniform(solver, 'sigma', 1d-2))
    call check(rec_set_grid(solver, 'data', radial))
    call check(rec_solve(solver))
    call check(rec_get_grid(solver, 'field', field))
    if (.not. norm2(field - truth) < 0.3*norm2(truth)) error stop 'a wrong field from radial velocities'
  end subroutine

  subroutine counts_a_catalogue()
    integer, target :: weight(nx*ny)
    real(real64) :: counts(nx, ny)
    weight = nint(20 + 5*[truth])
    call start_at_centres('catalogue')
    call check(rec_set_point_column(solver, 'catalogue', 'weight', weight))
    call check(rec_set_power_law(solver, 1d-2, 0d0))
    call check(rec_choose_grid(solver, [nx, ny], box(:2), origin))
    call check(rec_set_uniform(solver, 'exposure', 20d0))
    call check(rec_solve(solver))
    call check(rec_get_grid(solver, 'counts', counts))
    if (.not. all(abs([counts] - weight) < 1d-4)) error stop 'wrong counts'
  end subroutine

end program
