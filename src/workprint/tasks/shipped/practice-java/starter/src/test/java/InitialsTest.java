import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class InitialsTest {
    @Test
    void threeWords() {
        assertEquals("AKL", Initials.of("Ada King Lovelace"));
    }
}
