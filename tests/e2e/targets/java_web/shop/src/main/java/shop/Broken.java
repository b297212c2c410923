package shop;

import jakarta.servlet.annotation.WebServlet;

@WebServlet("/broken")
public class Broken extends missing.Base { }
