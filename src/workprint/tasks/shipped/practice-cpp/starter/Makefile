test:
	$(CXX) -std=c++20 $(wildcard *.cpp) -lgtest_main -lgtest -o tests
	./tests
