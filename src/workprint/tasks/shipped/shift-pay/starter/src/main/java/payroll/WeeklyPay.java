package payroll;

import java.math.BigDecimal;
import java.time.LocalDate;
import staff.Employee;
import timesheet.Timesheet;

public final class WeeklyPay {
    private final Timesheet timesheet;

    public WeeklyPay(Timesheet timesheet) {
        this.timesheet = timesheet;
    }

    /** Gross pay, with two decimal places. */
    public BigDecimal forWeek(Employee employee, LocalDate firstDay) {
        throw new UnsupportedOperationException("Not written yet");
    }
}
